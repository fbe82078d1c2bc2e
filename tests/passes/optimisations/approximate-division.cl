// A GPU divides and takes roots within the standard's error, unless asked to round correctly.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s
// RUN: baton-cc --gpu %s -cl-fp32-correctly-rounded-divide-sqrt --emit=assembly \
// RUN:   | FileCheck %s --check-prefix=EXACT
// CHECK: div.full.f32
// CHECK: sqrt.approx.f32
// EXACT: div.rn.f32
// EXACT: sqrt.rn.f32

kernel void k(global float *p)
{
    p[0] = sqrt(p[1] / p[2]);
}
