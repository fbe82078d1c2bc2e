// Without mask registers, a mask goes round a loop as wide as the values that it selects.
// RUN: baton-cc %s --cpu=x86-64-v3 -baton-vector  --emit=ir | FileCheck %s
// CHECK-NOT: phi <8 x i1>
// CHECK: icmp slt <8 x i32> {{.*}}, zeroinitializer
// CHECK-NOT: phi <8 x i1>

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int x = in[i];
    do
        x = x * x + 1;
    while (x & 64);
    out[i] = x;
}
