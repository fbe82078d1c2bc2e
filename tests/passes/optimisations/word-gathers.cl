// Bytes are gathered as parts of words.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64  --emit=ir | FileCheck %s
// CHECK: call <{{[0-9]+}} x i32> @llvm.masked.gather

kernel void k(global int *out, global const int *in, global const uchar *table)
{
    size_t i = get_global_id(0);
    out[i] = table[in[i]];
}
