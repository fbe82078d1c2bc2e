// A thread's work-items go side by side, and share what does not depend on their ids.
// RUN: baton-cc --gpu %s --local-size=64 --print-after=make-entry | FileCheck %s
// CHECK-LABEL: define {{.*}} @bt.items
// CHECK: load i16
// CHECK-NOT: load i16
// CHECK-COUNT-4: store i32

kernel void k(global int *out, global const short *scale)
{
    out[get_global_id(0)] *= *scale;
}
