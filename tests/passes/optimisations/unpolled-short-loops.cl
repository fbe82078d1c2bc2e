// Only the loop over groups polls, where all the others are sure to be short.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --local-size=8 --emit=ir | FileCheck %s
// CHECK: !bt.answers_poll
// CHECK-NOT: !bt.answers_poll

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int x = in[i];
    for (int j = 0; j < 200; j++)
        x = x * x + in[j];
    out[i] = x;
}
