// A uniform index into a private array is one vector access.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --explain 2>&1 | FileCheck %s
// CHECK: 16 lanes
// CHECK-NOT: private memory

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    int a[100];
    for (int j = 0; j < n; j++)
        a[j] = in[i + j];
    out[i] = a[n / 2];
}
