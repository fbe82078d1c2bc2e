// On a GPU, one poll serves several rounds of a tight loop. The rest go in pairs, and the last alone.
// RUN: baton-cc --gpu %s --emit=ir | FileCheck %s
// CHECK-COUNT-19: 12345

kernel void k(global int *p, int n)
{
    int x = *p;
    for (int j = 0; j < n; j++)
        x = (x * x) ^ 12345;
    *p = x;
}
