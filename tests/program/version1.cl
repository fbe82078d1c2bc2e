/* The source of version1.bin, which was made by the first release with
 *
 *     baton-cc version1.cl -cl-std=CL3.0 -o version1.bin
 *
 * and must never be made again: it stands for the binaries that users have stored. */
typedef struct {
    char tag;
    float4 weights;
} parameters;

global int launches = 100;
constant int table[4] = {1, 10, 100, 1000};

static int sum(local const int *values, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void weigh(global int *restrict out,
                                                                 parameters p, local int *shared)
{
    size_t i = get_local_id(0);
    shared[i] = table[i] * convert_int(sqrt(p.weights[i]));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == 0)
        *out = sum(shared, 4) * p.tag + atomic_inc(&launches);
}
