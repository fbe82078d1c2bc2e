// A GPU reads a vector of bytes as words, wherever it starts.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s --implicit-check-not=ld.global.b8
// CHECK: ld.global.b32

kernel void k(global uint8 *out, global const uchar *in, int at)
{
    *out = convert_uint8(vload8(0, in + at));
}
