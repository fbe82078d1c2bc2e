// Local memory needs no atomic instruction.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --emit=ir | FileCheck %s
// CHECK-NOT: atomicrmw
// CHECK: store i32 {{.*}}, ptr addrspace(3)
// CHECK-NOT: atomicrmw

kernel void k(global int *out, global const int *in, local int *bins)
{
    size_t i = get_global_id(0);
    out[i] = atomic_inc(bins + in[i]);
}
