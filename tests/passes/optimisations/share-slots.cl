// An accumulator has one slot, before its update and after.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=split-at-barriers | FileCheck %s
// CHECK: !{!"saved_bytes", i64 4}

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    int sum = in[i];
    for (int j = 0; j < n; j++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        sum = sum * 3 + out[j];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[i] = sum;
}
