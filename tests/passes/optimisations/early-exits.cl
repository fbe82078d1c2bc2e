// A loop with one exit sends all its lanes there in each iteration, which saves a mask.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK: [[ACTIVE:%[.0-9]+]] = phi <16 x i1>
// CHECK: select <16 x i1> [[ACTIVE]],

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int x = in[i];
    do
        x = x * x + 1;
    while (x & 64);
    out[i] = x;
}
