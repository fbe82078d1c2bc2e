// A 32-bit index into a small buffer needs no guard, and so no gather to fall back on.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64 --print-after=vectorise \
// RUN:     | FileCheck %s
// CHECK-NOT: gather
// CHECK: load <{{[0-9]+}} x i32>
// CHECK-NOT: gather

kernel void k(global int *out, global const int *in, int n)
{
    int i = get_global_id(0);
    out[i] = in[i + n];
}
