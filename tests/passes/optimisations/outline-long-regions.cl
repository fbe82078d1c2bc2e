// A long region is called from its loops.
// RUN: baton-cc %s --cpu=x86-64-v4 --scalar --print-after=inline-regions | FileCheck %s
// CHECK: call void @k.cl

#define TEN(x) x x x x x x x x x x

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    uint x = in[i];
    TEN(TEN(TEN(x = (x * x + 1) ^ (x >> 3) ^ 99;)));
    out[i] = x;
}
