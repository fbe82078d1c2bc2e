// A short kernel waits by itself for the grid before it, unless it has read-only loads.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s

// CHECK-LABEL: .entry cl$count
// CHECK-NOT: global
// CHECK: griddepcontrol.wait
kernel void count(global int *p)
{
    atomic_inc(p);
}

// CHECK-LABEL: .entry cl$sample
// CHECK-NOT: griddepcontrol
// CHECK: tex.2d
kernel void sample(global float4 *p, read_only image2d_t image, sampler_t sampler)
{
    *p = read_imagef(image, sampler, p->xy);
}

// CHECK-LABEL: .entry cl$add
// CHECK-NOT: griddepcontrol
kernel void add(global int *p, global const int *q)
{
    atomic_add(p, *q);
}
