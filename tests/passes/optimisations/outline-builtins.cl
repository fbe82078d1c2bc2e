// A long built-in that is called from many places is not inlined.
// RUN: baton-cc %s --cpu=x86-64-v4 --print-after=lower-primitives | FileCheck %s
// CHECK: call {{.*}} @_Z3sinf

#define TEN(x) x x x x x x x x x x

kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    float x = in[i];
    TEN(x = sin(sin(sin(sin(x)))););
    out[i] = x;
}
