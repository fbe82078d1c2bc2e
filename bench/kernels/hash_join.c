/* Probes of uneven length: looking keys up in an open-addressed table. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void probe(__global uint *found, __global const uint *keys,
                        __global const uint2 *table, uint mask)
    {
        uint key = keys[get_global_id(0)], slot = key * 2654435761u >> 12;
        uint2 entry;
        do
            entry = table[slot++ & mask];
        while (entry.x != key && entry.x != 0);
        found[get_global_id(0)] = entry.y;
    }
);

enum { SLOTS = 1 << 16 };

static uint32_t slot_of(const cl_uint2 *table, uint32_t key)
{
    uint32_t slot = key * 2654435761U >> 12;
    while (table[slot % SLOTS].x != key && table[slot % SLOTS].x != 0)
        slot++;
    return slot % SLOTS;
}

void hash_join(void)
{
    const int n = 400000 * grow * grow;
    cl_uint2 *table = allocate(SLOTS * sizeof *table);
    uint32_t *keys = allocate(n * sizeof *keys);
    for (int i = 0; i < n; i++)
        keys[i] = i < SLOTS || i % 2 ? random_word() | 1 : keys[random_below(SLOTS)];
    for (int i = 0; i < SLOTS / 2; i++)
        table[slot_of(table, keys[i])] = (cl_uint2){{keys[i], i + 1}};
    cl_mem found = output(n * sizeof *keys);

    build(source, "");
    STEP("probe", RANGE(n), ANY_GROUP, MEM(found), MEM(input(keys, n * sizeof *keys)),
         MEM(input(table, SLOTS * sizeof *table)), INT(SLOTS - 1));
    while (launch()) {
        const uint32_t *got = result(found);
        FOR_SAMPLES (i, n, 50000)
            expect_equal(i, got[i], table[slot_of(table, keys[i])].y);
    }
}
