// A short stride is vector accesses and shuffles.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK-NOT: gather
// CHECK: load <16 x i32>
// CHECK: shufflevector {{.*}} <i32 0, i32 2, i32 4,

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[2 * i];
}
