// In groups of one, the lanes are the rounds of the loop.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=1 --emit=ir | FileCheck %s
// CHECK: fdiv <16 x float>

kernel void k(global float *out, global const float *in, int n)
{
    float sum = 0, own = in[get_global_id(0)];
    for (int j = 0; j < n; j++)
        if (in[j] > own)
            sum += own / in[j];
    out[get_global_id(0)] = sum;
}
