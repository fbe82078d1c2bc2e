// A gather from a small buffer has 32-bit offsets, and so is one instruction for 16 lanes.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64 --emit=assembly | FileCheck %s
// CHECK-NOT: vpgatherq
// CHECK: vpgatherdd
// CHECK-NOT: vpgatherq

kernel void k(global int *out, global const int *in, global const int *table)
{
    size_t i = get_global_id(0);
    out[i] = table[(uint)in[i]];
}
