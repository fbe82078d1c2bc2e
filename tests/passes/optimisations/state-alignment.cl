// Neighbouring loads from a GPU's own buffer become one.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s
// CHECK: ld.global.nc.v4

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[4 * i] * in[4 * i + 1] + in[4 * i + 2] * in[4 * i + 3];
}
