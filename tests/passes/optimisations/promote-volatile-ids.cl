// An index that is only set once keeps its stride. A counter stays volatile.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --print-after=optimise-item | FileCheck %s
// CHECK-NOT: volatile i64
// CHECK: store volatile i32
// CHECK-NOT: volatile i64

kernel void k(global float *out)
{
    volatile long i = get_global_id(0) + 1;
    for (volatile int wait = 0; wait < 9; wait++)
        out[i] += 1;
}
