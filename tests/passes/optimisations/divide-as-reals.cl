// Integers are divided as a vector of doubles.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK: fdiv <16 x double>

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] /= in[i];
}
