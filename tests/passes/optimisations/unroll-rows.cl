// Each lane loads 16 bytes of its row at a time.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector --print-after=vectorise | FileCheck %s
// CHECK: load <4 x float>

kernel void k(global float *out, global const float *in, ulong n)
{
    size_t i = get_global_id(0);
    float sum = 0;
    for (size_t j = 0; j < n; j++)
        sum += in[i * n + j];
    out[i] = sum;
}
