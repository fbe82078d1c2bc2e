// An atomic whose result is unused has none, unless a fence might acquire by it.
// RUN: baton-cc --gpu %s -cl-std=CL3.0 --emit=assembly | FileCheck %s

// CHECK-LABEL: .entry cl$unused
// CHECK: red.global.add.u32
// CHECK: red.global.min.s32
// CHECK: atom.global.or.b32
kernel void unused(global int *p, int x)
{
    atomic_sub(p, x);
    atomic_min(p + 1, x);
    p[3] = atomic_or(p + 2, x);
}

// CHECK-LABEL: .entry cl$ordered
// CHECK: atom.global.add.u32
kernel void ordered(global atomic_int *p, int x)
{
    atomic_fetch_add_explicit(p, x, memory_order_acquire, memory_scope_device);
}
