// An array that short loops index goes to registers.
// RUN: baton-cc %s --cpu=x86-64-v4 --print-after=optimise-item | FileCheck %s
// CHECK-LABEL: define {{.*}} @bt.item
// CHECK-NOT: alloca
// CHECK: ret void

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int a[48], x = in[i];
    for (int j = 0; j < 48; j++)
        a[j] = x = (x * x + j) ^ (x >> 3) ^ in[j];
    for (int j = 0; j < 48; j++)
        x = (x * a[47 - j] + j) ^ (x >> 5);
    out[i] = x;
}
