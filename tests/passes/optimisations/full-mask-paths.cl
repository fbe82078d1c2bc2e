// Without mask registers, a store tests whether all lanes are active, and then needs no mask.
// RUN: baton-cc %s --cpu=x86-64-v3 -baton-vector --print-after=vectorise | FileCheck %s
// CHECK: store <8 x i32> {{.*}}, ptr addrspace(1)
// CHECK: call void @llvm.masked.store

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
