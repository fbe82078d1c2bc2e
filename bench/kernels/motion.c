/* Code that is vectorised by hand: block matching on uchar16. */
#include "workloads.h"

#include <limits.h>
#include <stdlib.h>

static const char source[] = SOURCE(
    __kernel void match(__global uint *best, __global const uchar *frame,
                        __global const uchar *before, int pitch)
    {
        int corner = get_global_id(1) * 16 * pitch + get_global_id(0) * 16;
        uint least = UINT_MAX;
        for (int shift = 0; shift < 64; shift++) {
            ushort16 sums = 0;
            for (int y = 0; y < 16; y++) {
                uchar16 a = vload16(0, frame + corner + y * pitch);
                uchar16 b = vload16(0, before + corner + (y + shift / 8) * pitch + shift % 8);
                sums += convert_ushort16(abs_diff(a, b));
            }
            uint4 four = convert_uint4(sums.s0123 + sums.s4567 + sums.s89ab + sums.scdef);
            least = min(least, (four.x + four.y + four.z + four.w) << 8 | shift);
        }
        best[get_global_id(1) * get_global_size(0) + get_global_id(0)] = least;
    }
);

void motion(void)
{
    const int across = 80, down = 45 * grow, pitch = 16 * across + 8,
              bytes = pitch * (16 * down + 8);
    const uint8_t *frame = random_bytes(bytes), *before = random_bytes(bytes);
    cl_mem best = output(across * down * sizeof(cl_uint));

    build(source, "");
    STEP("match", RANGE(across, down), ANY_GROUP, MEM(best), MEM(input(frame, bytes)),
         MEM(input(before, bytes)), INT(pitch));
    while (launch()) {
        const uint32_t *got = result(best);
        FOR_SAMPLES (i, across * down, 200) {
            int least = INT_MAX;
            for (int shift = 0; shift < 64; shift++) {
                int sum = 0;
                for (int t = 0; t < 256; t++) {
                    int at = (i / across * 16 + t / 16) * pitch + i % across * 16 + t % 16;
                    sum += abs(frame[at] - before[at + shift / 8 * pitch + shift % 8]);
                }
                least = (sum << 8 | shift) < least ? sum << 8 | shift : least;
            }
            expect_equal(i, got[i], least);
        }
    }
}
