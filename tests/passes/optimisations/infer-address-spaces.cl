// A generic pointer that is known to be a local one needs no atomic instruction either.
// RUN: baton-cc %s -cl-std=CL3.0 --cpu=x86-64-v4 --scalar --emit=ir | FileCheck %s
// CHECK-NOT: atomicrmw
// CHECK: store i32 {{.*}}, ptr addrspace(3)
// CHECK-NOT: atomicrmw

int count(atomic_int *bin)
{
    return atomic_fetch_add_explicit(bin, 1, memory_order_relaxed);
}

kernel void k(global int *out, global const int *in, local atomic_int *bins)
{
    size_t i = get_global_id(0);
    out[i] = count(bins + in[i]);
}
