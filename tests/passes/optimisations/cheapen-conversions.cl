// A GPU rounds as it converts, and makes a small integer a float by adding.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s --implicit-check-not=cvt.rn.f32
// CHECK: cvt.rmi.s32.f32

kernel void k(global int *out, global const uchar *in, float scale)
{
    *out = floor(*in * scale);
}

// It also saturates, and a byte of a word becomes a scaled float in two instructions.
// CHECK-LABEL: .entry cl$bytes
// CHECK: prmt.b32 {{.*}}, 0x7651U;
// CHECK: fma.rn.f32
// CHECK-NOT: max.f32
// CHECK: cvt.rni.u8.f32
kernel void bytes(global uchar *out, global const uint *in, float power)
{
    *out = convert_uchar_sat_rte(native_sqrt((*in >> 8 & 255) * (1 / 255.0f)) * power);
}
