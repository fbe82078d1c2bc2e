// RUN: baton-cc %s --cpu=x86-64-v4 --print-after=pack-elements | FileCheck %s
// CHECK: call <4 x float> @llvm.fmuladd
// CHECK-NOT: call float @llvm.fmuladd

kernel void k(global float4 *c, global const float4 *a, float b)
{
    float4 sum = c[get_global_id(0)], term = a[get_global_id(0)];
    sum.x += term.x * b;
    sum.y += term.y * b;
    sum.z += term.z * b;
    sum.w += term.w * b;
    c[get_global_id(0)] = sum;
}
