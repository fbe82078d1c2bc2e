// The lanes share a row, with no guard and no gather that stands by.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64,4 --print-after=vectorise | FileCheck %s
// CHECK-NOT: gather
// CHECK: load <{{16|32|64}} x float>
// CHECK-NOT: gather

kernel void k(global float *out, global const float *in, int pitch)
{
    uint id = get_local_id(0) + 64 * get_local_id(1);
    out[get_global_id(0)] = in[(id / 64 * 2 + 1) * pitch + id % 64];
}
