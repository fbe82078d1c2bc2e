// Halves fill the lanes, and no processor has to call a library for them.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --emit=assembly \
// RUN:     | FileCheck %s --implicit-check-not=@PLT
// RUN: baton-cc %s --cpu=x86-64-v2 -baton-vector --emit=assembly \
// RUN:     | FileCheck %s --check-prefix=SSE --implicit-check-not=@PLT
// RUN: baton-cc %s --cpu=sapphirerapids -baton-vector --emit=assembly \
// RUN:     | FileCheck %s --check-prefix=NATIVE --implicit-check-not=@PLT
// CHECK: vcvtph2ps {{.*}}zmm
// SSE: divps
// NATIVE: vdivph

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global half *p, global const double *wide, half scale)
{
    size_t i = get_global_id(0);
    half x = fma(p[i], scale, (half)wide[i]) / (half)(long)i;
    p[i] = isnormal(x) && x < scale ? floor(-x) : copysign(fmax(x, scale), x);
}
