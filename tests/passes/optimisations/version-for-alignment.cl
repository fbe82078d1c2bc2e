// Where a row's length is a multiple of 4, a GPU stores four neighbours at once.
// RUN: baton-cc --gpu %s --local-size=64 --emit=assembly | FileCheck %s
// CHECK-DAG: st.global.v4.b32
// CHECK-DAG: st.global.b32

kernel void k(global int *out, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < 4; c++)
        out[y * width + 4 * x + c] = x * c;
}
