// Loads of a record's fields become one load of the record.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --print-after=merge-accesses | FileCheck %s
// CHECK: load <2 x float>

kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[2 * i] * in[2 * i + 1];
}
