// A short block runs under its mask without a test for active lanes.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64 --print-after=vectorise \
// RUN:     | FileCheck %s
// CHECK-NOT: %any
// CHECK: call void @llvm.masked.store

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    if (in[i] > 0)
        out[i] = 1;
}
