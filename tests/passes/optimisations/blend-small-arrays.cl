// A small array stays in registers although the lanes index it differently.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK-NOT: alloca {{.*}} x i8]
// CHECK: select <16 x i1>
// CHECK-NOT: gather

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int a[4] = {in[i], in[i + 99], in[i + 999], 7};
    out[i] = a[out[i] & 3];
}
