// A loop with a long stride asks for the lines of a later round.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --emit=assembly | FileCheck %s
// CHECK: prefetcht0

kernel void k(global float *out, global const float *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] + 1;
}
