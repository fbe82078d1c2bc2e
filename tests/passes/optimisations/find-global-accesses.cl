// What a GPU reads through a generic pointer to a buffer is as wide as through a global one.
// RUN: baton-cc --gpu %s -cl-std=CL3.0 --local-size=64 --emit=assembly | FileCheck %s
// CHECK: ld.global.nc.v4

int sum_of(const int *p)
{
    return p[0] * p[1] + p[2] * p[3];
}

kernel void k(global int *out, global const int *in)
{
    out[get_global_id(0)] = sum_of(in + 4 * get_global_id(0));
}
