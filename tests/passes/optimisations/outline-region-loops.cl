// Where regions are many, each has its loops in a function of their own.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=inline-regions | FileCheck %s
// CHECK-COUNT-31: call void @k.cl

#define TEN(x) x x x x x x x x x x
#define STEP                                                                                       \
    out[i] += in[i];                                                                               \
    barrier(CLK_GLOBAL_MEM_FENCE);

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    TEN(STEP STEP STEP);
}
