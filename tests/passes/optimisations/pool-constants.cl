// A polynomial's doubles come from constant memory, but for those that fit in an instruction.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s

// CHECK-LABEL: .entry cl$many
// CHECK: fma.rn.f64 {{.*}}, 0d3FE0000000000000
// CHECK-COUNT-4: ld.const
kernel void many(global double *p)
{
    double x = *p;
    *p = fma(fma(fma(fma(fma(x, x, 0.5), x, 0.1), x, 0.2), x, 0.3), x, 0.4);
}

// CHECK-LABEL: .entry cl$few
// CHECK-NOT: ld.const
kernel void few(global double *p)
{
    *p = fma(*p, 0.1, 0.2);
}
