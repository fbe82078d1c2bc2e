// A GPU's driver miscompiles the `mov` that unpacks a product.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s
// CHECK-NOT: {{mov.b64.[{]}}
// CHECK: shr.u64 upper
// CHECK-NOT: {{mov.b64.[{]}}

kernel void k(global uint *out, global const ulong *in)
{
    *out = (uint)(in[0] * in[1] >> 32) * 7 + as_uint2(in[2] * in[3]).x * as_uint2(in[2] * in[3]).y;
}
