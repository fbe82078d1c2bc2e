// All rows of the group read the same column of a, which they then share through the cache.
// RUN: baton-cc %s --cpu=x86-64-v3 --local-size=8,5 --explain 2>&1 | FileCheck %s
// CHECK: rows of a group take turns, after 64 rounds

kernel void k(global float *c, global const float *a, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i * n + x] * a[i * n + y];
    c[y * n + x] = sum;
}
