// A short kernel waits by itself for the grid before it, unless it has read-only loads. The atomics
// keep these from being coarsened.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s

// CHECK-LABEL: .entry cl$count
// CHECK-NOT: global
// CHECK: griddepcontrol.wait
kernel void count(global int *p)
{
    p[1] = atomic_inc(p);
}

// CHECK-LABEL: .entry cl$sample
// CHECK-NOT: griddepcontrol
// CHECK: tex.2d
kernel void sample(global int *p, read_only image2d_t image, sampler_t sampler)
{
    p[1] = read_imagef(image, sampler, (float2)atomic_inc(p)).x;
}

// CHECK-LABEL: .entry cl$add
// CHECK-NOT: griddepcontrol
kernel void add(global int *p, global const int *q)
{
    p[1] = atomic_add(p, *q);
}
