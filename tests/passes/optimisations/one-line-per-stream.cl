// A kernel that does little but read many streams takes one cache line from each at a time.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=256 --explain 2>&1 | FileCheck %s
// CHECK: {{^}}  4 lanes

#define THREE(first) (in[i + (first) * n] + in[i + ((first) + 1) * n] + in[i + ((first) + 2) * n])

kernel void k(global float4 *out, global const float4 *in, int n)
{
    int i = get_global_id(0);
    out[i] = THREE(0) * 0.5f + THREE(3) * 0.25f + THREE(6) * 0.125f;
}
