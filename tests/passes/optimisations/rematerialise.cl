// What follows cheaply from the ids is computed again after a barrier, not saved.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=split-at-barriers | FileCheck %s
// CHECK: !{!"saved_bytes", i64 0}

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    size_t at = i * 3 + 1;
    out[at] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[at] += in[i];
}
