// A GPU's thread runs several work-items, one after another where their loops differ.
// RUN: baton-cc --gpu %s --local-size=64 --explain --emit=assembly -o /dev/null 2>&1 | FileCheck %s
// CHECK: 4 x 1 work-items to a thread, in turn

kernel void k(global uint *p)
{
    for (uint x = p[get_global_id(0)]; x > 1; x = x & 1 ? 3 * x + 1 : x / 2)
        p[get_global_id(0)]++;
}

// Also with atomics, unless it could wait for another group by their results.
// CHECK-LABEL: kernel count:
// CHECK-NEXT: 4 x 1 work-items to a thread
kernel void count(global uint *p)
{
    atomic_inc(p);
}

// CHECK-LABEL: kernel ticket:
// CHECK-NOT: to a thread
kernel void ticket(global uint *p)
{
    p[atomic_inc(p)] = 1;
}
