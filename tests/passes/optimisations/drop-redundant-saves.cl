// A region does not save again what it has only restored.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=split-at-barriers | FileCheck %s
// CHECK-COUNT-1: store float {{.*}}, ptr %
// CHECK-NOT: store float {{.*}}, ptr %

kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    float kept = out[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = kept;
}
