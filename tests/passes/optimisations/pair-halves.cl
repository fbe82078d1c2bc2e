// A GPU works on two halves of a vector at once.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s
// CHECK-COUNT-2: fma.rn.f16x2

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global half4 *y, global const half4 *x, half a)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
