// The counter keeps its stride without a guard, so no gather stands by.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --print-after=vectorise | FileCheck %s
// CHECK-NOT: gather
// CHECK: @llvm.masked.load
// CHECK-NOT: gather

kernel void k(global float *out, global const float *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] + 1;
}
