// Neighbours are a constant away from one address, also under conditions and with unsigned indices.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s
// CHECK: ld.global.nc.b32 {{.*}}, [[[ADDRESS:%rd[0-9]+]]];
// CHECK: ld.global.nc.b32 {{.*}}, [[[ADDRESS]]+8];

kernel void k(global float *out, global const float *in, global const uint *places, uint n)
{
    uint i = ((volatile global const uint *)places)[get_global_id(0)];
    float sum = 0;
    if (i > 0)
        sum += in[i - 1];
    if (i < n)
        sum += in[i + 1];
    out[get_global_id(0)] = sum;
}
