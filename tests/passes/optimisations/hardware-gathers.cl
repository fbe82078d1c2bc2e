// Scattered loads use the processor's gather where that is fast.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK: call <16 x i32> @llvm.masked.gather

kernel void k(global int *out, global const int *in, global const int *table)
{
    size_t i = get_global_id(0);
    out[i] = table[in[i]];
}
