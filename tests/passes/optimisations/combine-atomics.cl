// Updates of one address become one update.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK: @llvm.vector.reduce.add
// CHECK: atomicrmw add

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    atomic_add(out, in[i]);
}
