// Only loads from a buffer that nothing writes take the GPU's read-only path.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s
// CHECK-DAG: ld.global.nc.{{.}}16
// CHECK-DAG: ld.global.{{.}}32

kernel void k(global int *out, global short *in)
{
    out[get_global_id(0)] += in[get_global_id(0)];
}
