// In a matrix product, a thread runs a tile of work-items, whose groups share their local arrays.
// RUN: baton-cc --gpu %s --local-size=16,16 --print-after=make-entry | FileCheck %s
// CHECK-LABEL: define {{.*}} @bt.items
// CHECK-COUNT-6: store float {{.*}} addrspace(3)
// CHECK-NOT: store float {{.*}} addrspace(3)
// CHECK-COUNT-8: store float {{.*}} addrspace(1)

kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    local float rows[16][16], columns[16][16];
    int tx = get_local_id(0), ty = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i += 16) {
        rows[ty][tx] = a[y * n + i + tx];
        columns[ty][tx] = b[(i + ty) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 16; j++)
            sum += rows[ty][j] * columns[j][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}
