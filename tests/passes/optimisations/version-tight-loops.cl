// A tight loop gets a second copy, without a poll, for short runs.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --local-size=1 --emit=ir | FileCheck %s
// CHECK-COUNT-2: 12345

kernel void k(global int *out, global const int *in, int n)
{
    size_t i = get_global_id(0);
    int x = in[i];
    for (int j = 0; j < n; j++)
        x = (x * x) ^ 12345;
    out[i] = x;
}
