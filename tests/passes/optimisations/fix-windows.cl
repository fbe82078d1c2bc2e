// A loop over a window that is cut off at a border has so few rounds that it needs no poll.
// RUN: baton-cc --gpu %s --emit=assembly | FileCheck %s

// CHECK-LABEL: .entry cl$both_ends
// CHECK-NOT: %clock
kernel void both_ends(global int *out, global const int *in, int w)
{
    int x = get_global_id(0), sum = 0;
    for (int i = max(x - 2, 0); i <= min(x + 2, w - 1); i++)
        sum += in[i];
    out[x] = sum;
}

// CHECK-LABEL: .entry cl$one_end
// CHECK-NOT: %clock
kernel void one_end(global uint *p, uint n)
{
    uint first = 6 * get_global_id(0);
    for (uint i = first; i < min(first + 6, n); i++)
        p[i] = i;
}

// CHECK-LABEL: .entry cl$any_radius
// CHECK: %clock
kernel void any_radius(global int *p, int radius, int w)
{
    int x = get_global_id(0);
    for (int i = max(x - radius, 0); i < min(x + radius, w); i++)
        p[x] += i * p[w];
}
