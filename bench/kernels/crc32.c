/* A table and a pointer that walks: the CRC-32 of one packet in each work-item. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void crc32(__global uint *out, __global const uchar *packets, __constant uint *table,
                        uint length)
    {
        size_t id = get_global_id(0);
        __global const uchar *at = packets + id * length, *end = at + length;
        uint crc = ~0u;
        while (at != end)
            crc = table[(crc ^ *at++) & 255] ^ (crc >> 8);
        out[id] = ~crc;
    }
);

static uint32_t shift_out_byte(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}

void crc32(void)
{
    const int n = 16384 * grow, length = 300;
    const uint8_t *packets = random_bytes(n * length);
    uint32_t table[256];
    for (uint32_t i = 0; i < 256; i++)
        table[i] = shift_out_byte(i);
    cl_mem out = output(n * sizeof(cl_uint));

    build(source, "");
    STEP("crc32", RANGE(n), RANGE(64), MEM(out), MEM(input(packets, n * length)),
         MEM(input(table, sizeof table)), INT(length));
    while (launch()) {
        const uint32_t *got = result(out);
        FOR_SAMPLES (i, n, 1000) {
            uint32_t crc = ~0U;
            for (int at = 0; at < length; at++)
                crc = shift_out_byte(crc ^ packets[i * length + at]);
            expect_equal(i, got[i], ~crc);
        }
    }
}
