// The copy of a struct becomes vector accesses.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --print-after=vectorise | FileCheck %s
// CHECK-NOT: call void @llvm.memcpy
// CHECK: <16 x i32>
// CHECK-NOT: call void @llvm.memcpy

typedef struct {
    int a, b, c;
} record;

kernel void k(global record *out, global const record *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
