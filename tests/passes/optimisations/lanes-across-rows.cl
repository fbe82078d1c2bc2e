// A vector spans the rows of a group that is too narrow to fill it.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=2,32 --explain 2>&1 | FileCheck %s
// CHECK: {{^ +[0-9]+}} lanes{{$}}

kernel void k(global float *out, global const float *in)
{
    size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    out[at] = exp(sin(in[at]));
}
