// On a GPU, the address of a load differs between threads where they may hold a lock, and only there.
// RUN: baton-cc --gpu %s --kernel=locks --emit=assembly | FileCheck %s
// RUN: baton-cc --gpu %s --kernel=counts --emit=assembly | FileCheck %s --check-prefix=PLAIN
// CHECK: %nsmid
// PLAIN-NOT: %nsmid

kernel void locks(global uint *p)
{
    while (atomic_xchg(p, 1))
        continue;
    uint ticket = p[1]++;
    atomic_xchg(p, 0);
    atomic_add(p + 2, ticket);
}

kernel void counts(global uint *p)
{
    p[2 + atomic_inc(p)] = p[1];
}
