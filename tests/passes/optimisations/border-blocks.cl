// Where the clamp bites, the lanes pick their elements from two blocks.
// RUN: baton-cc %s --cpu=znver4 --local-size=16 --emit=assembly | FileCheck %s
// CHECK: vperm{{[it]}}2

kernel void k(global float *out, global const float *in, int n)
{
    int i = get_global_id(0);
    out[i] = in[clamp(i - 2, 0, n)];
}
