/* Bytes in threes and fours, through a small table: Base64 encoding. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void encode(__global uchar *text, __global const uchar *data, __constant uchar *digits)
    {
        size_t i = get_global_id(0);
        uint bits = data[3 * i] << 16 | data[3 * i + 1] << 8 | data[3 * i + 2];
        for (int d = 0; d < 4; d++)
            text[4 * i + d] = digits[bits >> (18 - 6 * d) & 63];
    }
);

void base64(void)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const int n = 1000000 * grow * grow;
    const uint8_t *data = random_bytes(3 * n);
    cl_mem text = output(4 * n);

    build(source, "");
    STEP("encode", RANGE(n), ANY_GROUP, MEM(text), MEM(input(data, 3 * n)), MEM(input(digits, 64)));
    while (launch()) {
        const char *got = result(text);
        FOR_SAMPLES (i, 4 * n, 50000) {
            const uint8_t *three = data + i / 4 * 3;
            int bits = three[0] << 16 | three[1] << 8 | three[2];
            expect_equal(i, got[i], digits[bits >> (18 - i % 4 * 6) & 63]);
        }
    }
}
