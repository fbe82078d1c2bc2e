// Local atomics are written out for each lane, not done in a loop.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --print-after=vectorise | FileCheck %s
// CHECK-COUNT-16: atomicrmw add ptr addrspace(3)

kernel void k(global int *out, global const int *in, local int *bins)
{
    size_t i = get_global_id(0);
    out[i] = atomic_inc(bins + in[i]);
}
