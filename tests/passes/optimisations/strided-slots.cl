// A value with a stride is saved once for each vector.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --print-after=split-at-barriers | FileCheck %s
// CHECK: !{!"saved_bytes", i64 8}

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    for (size_t at = i, j = 0; j < n; j++, at += n) {
        out[at] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
