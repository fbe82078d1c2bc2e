// A store to one buffer does not make a load from another happen again.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --local-size=64 --print-after=optimise-item \
// RUN:     | FileCheck %s
// CHECK: load i32, ptr addrspace(1)
// CHECK-NOT: load i32, ptr addrspace(1)
// CHECK: ret void

kernel void k(global int *out, global const int *in, global int *other)
{
    size_t i = get_global_id(0);
    other[i] = in[i + 1] + 1;
    out[i] = in[i + 1];
}
