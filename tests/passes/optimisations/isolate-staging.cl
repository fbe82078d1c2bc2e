// The copying of the tile is parted from the sums around the loop, and so is free to turn.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=16,16 --explain 2>&1 | FileCheck %s
// CHECK: lanes, along y
// CHECK: lanes of its own
// CHECK-NOT: gather from in

kernel void k(global float *out, global const float *in, int n)
{
    local float tile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int step = 0; step < n; step += 16) {
        tile[y][x] = in[y * n + step + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < n % 16; j++)
            sum += tile[j][y] * tile[x][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[x * 16 + y] = sum;
}
