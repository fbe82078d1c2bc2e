// One vector of b serves four rows of a matrix product.
// RUN: baton-cc %s --cpu=x86-64-v3 --local-size=8,4 --explain 2>&1 | FileCheck %s
// CHECK: 4 rows side by side

kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[y * n + i] * b[i * n + x];
    c[y * n + x] = sum;
}
