// A chain of dependent operations gets several registers of lanes.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --explain 2>&1 | FileCheck %s
// CHECK: 64 lanes

kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int j = 0; j < n; j++)
        x = x * x + 1;
    out[i] = x;
}
