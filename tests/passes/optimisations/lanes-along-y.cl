// Lanes lie along the dimension in which accesses are contiguous.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=8,32 --explain 2>&1 | FileCheck %s
// CHECK: lanes, along y

kernel void k(global int *out, global const int *in)
{
    size_t at = get_global_id(0) * 1000 + get_global_id(1);
    out[at] = in[at];
}
