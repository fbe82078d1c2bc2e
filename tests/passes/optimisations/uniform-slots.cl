// A value that the whole group shares is saved once.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=split-at-barriers | FileCheck %s
// CHECK: !{!"saved_bytes", i64 0}

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int first = out[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = first;
}
