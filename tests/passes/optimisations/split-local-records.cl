// Each field becomes an array, so a vector of work-items stores it in one piece.
// RUN: baton-cc %s --cpu=x86-64-v4 --local-size=16 --explain 2>&1 | FileCheck %s
// CHECK: 16 lanes
// CHECK-NOT: atoms

kernel void k(global float *out, global const float *in)
{
    local struct {
        float x, unused[9], y;
    } atoms[17];
    int i = get_local_id(0);
    atoms[i + 1].x = in[i];
    atoms[i].y = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = atoms[i].x * atoms[i + 1].y;
}
