// A GPU rounds as it converts, and makes a small integer a float by adding.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s --implicit-check-not=cvt.rn.f32
// CHECK: cvt.rmi.s32.f32

kernel void k(global int *out, global const uchar *in, float scale)
{
    *out = floor(*in * scale);
}
