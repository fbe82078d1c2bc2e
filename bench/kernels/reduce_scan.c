/* Barriers: a prefix sum by tree reduction of blocks, then doubling scans. */
#include "workloads.h"

static const char reduce_scan_source[] = SOURCE(
    __kernel void block_sums(__global uint *sums, __global const uint *in, __local uint *tmp,
                             int n)
    {
        int i = get_global_id(0);
        int lid = get_local_id(0);
        tmp[lid] = i < n ? in[i] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int span = get_local_size(0) / 2; span > 0; span >>= 1) {
            if (lid < span)
                tmp[lid] += tmp[lid + span];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lid == 0)
            sums[get_group_id(0)] = tmp[0];
    }

    /* Inclusive scan of each block, plus the scanned sum of the blocks before it. */
    __kernel void block_scan(__global uint *out, __global const uint *in,
                             __global const uint *scanned_sums, __local uint *tmp, int n)
    {
        int i = get_global_id(0);
        int lid = get_local_id(0);
        int group = get_group_id(0);
        tmp[lid] = i < n ? in[i] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int gap = 1; gap < get_local_size(0); gap <<= 1) {
            uint left = lid >= gap ? tmp[lid - gap] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            tmp[lid] += left;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (i < n)
            out[i] = tmp[lid] + (group > 0 ? scanned_sums[group - 1] : 0);
    }
);

void reduce_scan(void)
{
    enum { GROUP = 256, LEVELS = 3 }; /* the last level fits one group */
    const int n = grow < 8 ? 300000 * grow * grow : 16000000;
    const uint32_t *data = random_bytes(n * sizeof *data);
    int count[LEVELS] = {n};
    cl_mem values[LEVELS] = {input(data, n * sizeof *data)}, scanned = values[0];

    build(reduce_scan_source, "");
    for (int l = 1; l < LEVELS; l++) {
        count[l] = (count[l - 1] + GROUP - 1) / GROUP;
        values[l] = output(count[l] * sizeof *data);
        STEP("block_sums", RANGE(count[l - 1]), RANGE(GROUP), MEM(values[l]), MEM(values[l - 1]),
             LOCAL(GROUP * sizeof *data), INT(count[l - 1]));
    }
    for (int l = LEVELS - 1; l >= 0; l--) {
        cl_mem above = scanned; /* never read on the last level */
        scanned = output(count[l] * sizeof *data);
        STEP("block_scan", RANGE(count[l]), RANGE(GROUP), MEM(scanned), MEM(values[l]), MEM(above),
             LOCAL(GROUP * sizeof *data), INT(count[l]));
    }
    while (launch()) {
        const uint32_t *got = result(scanned);
        uint32_t sum = 0;
        for (int i = 0; i < n; i++)
            expect_equal(i, got[i], sum += data[i]);
    }
}
