// On a GPU, the copies of an unrolled body share their counters: each round adds a few times.
// RUN: adds=$(baton-cc --gpu %s --emit=assembly | grep -c add.s64) && test "$adds" -lt 160

kernel void k(global ulong *p, int n)
{
    ulong x = p[get_global_id(0)], y = p[1], sum = 0;
    for (int j = 0; j < n; j++, y += 2) {
        sum += add_sat(x, y);
        x = x * 5 + sum;
    }
    p[get_global_id(0)] = sum;
}
