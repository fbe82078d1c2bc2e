// A private array stays interleaved when it is passed to a subroutine.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --explain 2>&1 | FileCheck %s
// CHECK: pick is called
// CHECK: 16 lanes
// CHECK-NOT: {{gather|scatter}}

__attribute__((noinline)) int pick(int *a, int n)
{
    return a[n / 2];
}

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    int a[100];
    for (int j = 0; j < n; j++)
        a[j] = in[i + j];
    out[i] = pick(a, n);
}
