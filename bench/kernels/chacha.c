/* uint4 rows and swizzles: the ChaCha20 block function. */
#include "workloads.h"

#include <string.h>

static const char source[] = SOURCE(
    void quarter(uint4 *a, uint4 *b, uint4 *c, uint4 *d)
    {
        *a += *b, *d = rotate(*d ^ *a, 16u);
        *c += *d, *b = rotate(*b ^ *c, 12u);
        *a += *b, *d = rotate(*d ^ *a, 8u);
        *c += *d, *b = rotate(*b ^ *c, 7u);
    }

    __kernel void block(__global uint16 *stream, __constant uint16 *key)
    {
        uint16 start = *key;
        start.sc = get_global_id(0);
        uint4 a = start.lo.lo, b = start.lo.hi, c = start.hi.lo, d = start.hi.hi;
        for (int round = 0; round < 10; round++) {
            quarter(&a, &b, &c, &d);
            b = b.yzwx, c = c.zwxy, d = d.wxyz;
            quarter(&a, &b, &c, &d);
            b = b.wxyz, c = c.zwxy, d = d.yzwx;
        }
        stream[get_global_id(0)] = start + (uint16)(a, b, c, d);
    }
);

static void mix(uint32_t *sum, uint32_t term, uint32_t *turned, int bits)
{
    *turned ^= *sum += term;
    *turned = *turned << bits | *turned >> (32 - bits);
}

static uint32_t word_of_stream(const uint32_t *key, int index)
{
    uint32_t x[16];
    memcpy(x, key, sizeof x);
    x[12] = index / 16;
    uint32_t start = x[index % 16];
    for (int i = 0; i < 80; i++) {
        int slant = i / 4 % 2;
        uint32_t *a = x + i % 4, *b = x + 4 + (i + slant) % 4, *c = x + 8 + (i + 2 * slant) % 4,
                 *d = x + 12 + (i + 3 * slant) % 4;
        mix(a, *b, d, 16);
        mix(c, *d, b, 12);
        mix(a, *b, d, 8);
        mix(c, *d, b, 7);
    }
    return start + x[index % 16];
}

void chacha(void)
{
    const int n = 65536 * grow * grow;
    const uint32_t *key = random_bytes(64);
    cl_mem stream = output(64 * n);

    build(source, "");
    STEP("block", RANGE(n), RANGE(64), MEM(stream), MEM(input(key, 64)));
    while (launch()) {
        const uint32_t *got = result(stream);
        FOR_SAMPLES (i, 16 * n, 5000)
            expect_equal(i, got[i], word_of_stream(key, i));
    }
}
