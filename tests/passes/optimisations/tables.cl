// A look-up in a small table is a permutation of registers.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK: @llvm.x86.avx512.vperm

kernel void k(global int *out, global const int *in, global const int *table)
{
    size_t i = get_global_id(0);
    out[i] = table[in[i] & 31];
}
