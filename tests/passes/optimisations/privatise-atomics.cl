// Scattered additions go to a worker's own copy, which the entry point adds to the buffer.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64  --emit=ir | FileCheck %s
// CHECK-LABEL: define {{.*}} @k.cl
// CHECK: store i32 {{.*}}, ptr addrspace(3)
// CHECK-LABEL: define {{.*}} @bt.entry
// CHECK: atomicrmw add ptr addrspace(1)

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    atomic_inc(out + in[i]);
}
