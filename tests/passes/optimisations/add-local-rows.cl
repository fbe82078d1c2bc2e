// Each group adds its counts to the worker's copy, a vector at a time.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --print-after=vectorise | FileCheck %s
// CHECK: @llvm.masked.store.v{{[0-9]+}}i32.p3

kernel void k(global int *bins, global const int *in)
{
    atomic_add(bins + get_local_id(0), in[get_global_id(0)]);
}
