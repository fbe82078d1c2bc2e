// Descending addresses are one vector access and a shuffle.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK: load <16 x i32>
// CHECK: shufflevector {{.*}} <i32 15, i32 14,

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[1000 - i];
}
