// A clamped index is contiguous, but for the vectors at a border.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK: call <16 x i32> @llvm.masked.load

kernel void k(global int *out, global const int *in, int n)
{
    int i = get_global_id(0);
    out[i] = in[clamp(i - 1, 0, n)];
}
