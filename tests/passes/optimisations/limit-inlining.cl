// Copies that multiply from layer to layer stay calls.
// RUN: baton-cc %s --cpu=x86-64-v4 --print-after=plan-inlining | FileCheck %s
// CHECK: "bt-subroutine"

#define TEN(x) x x x x x x x x x x
int low(int x)
{
    TEN(TEN(x = x * x + 1;));
    return x;
}

int middle(int x)
{
    TEN(x = low(x););
    return x;
}

int top(int x)
{
    TEN(x = middle(x););
    return x;
}

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = top(in[i]);
}
