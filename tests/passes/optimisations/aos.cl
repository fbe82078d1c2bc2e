// Element-wise work on a kernel's own vectors needs no shuffles of them.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK-NOT: shufflevector <{{[0-9]+}} x float>
// CHECK: fmul <{{[0-9]+}} x float>
// CHECK-NOT: shufflevector <{{[0-9]+}} x float>

kernel void k(global float8 *out, global const float8 *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * in[i];
}
