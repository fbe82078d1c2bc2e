// Many 64-bit values get half the lanes, so that they fit the registers.
// RUN: baton-cc %s --cpu=x86-64-v3 --explain 2>&1 | FileCheck %s
// CHECK: {{^}}  4 lanes

kernel void k(global double *out, global const double *in, int n)
{
    size_t i = get_global_id(0);
    double a[12];
    for (int j = 0; j < 12; j++)
        a[j] = in[i] + j;
    for (int step = 0; step < n; step++)
        for (int j = 0; j < 12; j++)
            a[j] = a[j] * a[(j + 1) % 12] + 1;
    out[i] = a[0];
}
