// A loop with a long stride asks for the lines of a later round.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=64 --emit=assembly | FileCheck %s
// CHECK: prefetcht0

kernel void k(global float *out, global const float *in, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] + 1;
}

// So does one whose next round lies beyond a barrier, for each lane's own row.
// CHECK: rows.cl:
// CHECK-COUNT-16: prefetcht0
kernel void rows(global float8 *out, global const float8 *in, int n, int pitch)
{
    local float8 tile[64];
    int l = get_local_id(0);
    float8 sum = 0;
    for (int i = 0; i < n; i += 4) {
        tile[l] = in[l / 4 * pitch + i + l % 4];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum.x += tile[l ^ 1].y;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[l].x = sum.x;
}

// A stencil's short steps do not.
// CHECK: near.cl:
// CHECK-NOT: prefetcht0
kernel void near(global float *out, global const float *in, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[min((int)get_global_id(0) + i, n)];
    *out = sum;
}
