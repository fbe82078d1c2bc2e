// An alloca of variable size is no small array.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s
// CHECK: alloca.u64

kernel void k(global int *p, int n)
{
    __private int *a = __builtin_alloca(4 * n);
    for (int i = 0; i < n; i++)
        a[i] = p[i];
    *p = a[*p];
}
