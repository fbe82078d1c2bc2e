// Bytes, which have no masked load, are read for all lanes if they lie in one page.
// RUN: baton-cc %s --cpu=x86-64-v3 -baton-vector --print-after=vectorise | FileCheck %s
// CHECK: and i64 {{.*}}, 4095
// CHECK: load <8 x i8>

kernel void k(global int *out, global const uchar *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
