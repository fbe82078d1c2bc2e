// A subroutine's vector form knows that its argument is consecutive.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --explain 2>&1 | FileCheck %s
// CHECK: fetch is called
// CHECK: 16 lanes
// CHECK-NOT: gather

__attribute__((noinline)) int fetch(global const int *in, size_t i)
{
    return in[i];
}

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = fetch(in, i);
}
