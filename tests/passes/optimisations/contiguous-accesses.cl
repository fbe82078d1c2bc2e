// Consecutive addresses are one vector access.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK: load <{{[0-9]+}} x i32>
// CHECK: store <{{[0-9]+}} x i32>

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
