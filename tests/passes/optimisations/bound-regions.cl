// A barrier is added where many regions would each hold a copy of the same code.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=split-at-barriers | FileCheck %s
// CHECK: 12345
// CHECK-NOT: 12345

#define MAYBE(bit)                                                                                 \
    if (n & (bit)) {                                                                               \
        barrier(CLK_GLOBAL_MEM_FENCE);                                                             \
        out[i] += (bit);                                                                           \
    }

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    MAYBE(1);
    MAYBE(2);
    MAYBE(4);
    MAYBE(8);
    out[i] = in[i] * 12345;
}
