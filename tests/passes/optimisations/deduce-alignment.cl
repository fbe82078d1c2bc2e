// The loads of four rounds of an unrolled loop become one.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s
// CHECK: ld.global.nc.v4.b32

kernel void k(global float *out, global const float *rows, int length)
{
    int y = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += rows[y * 1024 + i];
    out[y] = sum;
}
