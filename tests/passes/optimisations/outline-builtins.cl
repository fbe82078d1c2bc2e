// A long built-in that is called from many places is not inlined, even by way of halves.
// RUN: baton-cc %s -DT=float --cpu=x86-64-v4 --print-after=lower-primitives | FileCheck %s
// RUN: baton-cc %s -DT=half --cpu=x86-64-v4 --print-after=lower-primitives | FileCheck %s
// CHECK: call {{.*}} @_Z3sinf

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define TEN(x) x x x x x x x x x x

kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    T x = in[i];
    TEN(x = sin(sin(sin(sin(x)))););
    out[i] = x;
}
