// Where the vectors fill the group, there is no mask.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --local-size=64 --print-after=vectorise \
// RUN:     | FileCheck %s
// CHECK-NOT: masked
// CHECK: store <{{[0-9]+}} x i32>
// CHECK-NOT: masked

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
