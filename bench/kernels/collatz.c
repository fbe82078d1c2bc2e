/* 64-bit integers in a loop of very uneven length: Collatz stopping times. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void collatz(__global ushort *steps, ulong first)
    {
        ulong n = first + get_global_id(0);
        ushort count = 0;
        while (n != 1) {
            if (n % 2 == 0)
                n /= 2;
            else
                n = 3 * n + 1;
            count++;
        }
        steps[get_global_id(0)] = count;
    }
);

void collatz(void)
{
    const int n = 65536 * grow;
    const uint64_t first = 10000000000;
    cl_mem steps = output(n * sizeof(cl_ushort));

    build(source, "");
    STEP("collatz", RANGE(n), ANY_GROUP, MEM(steps), VALUE(cl_ulong, first));
    while (launch()) {
        const uint16_t *got = result(steps);
        FOR_SAMPLES (i, n, 5000) {
            int count = 0;
            for (uint64_t x = first + i; x != 1; count++)
                x = x % 2 ? 3 * x + 1 : x / 2;
            expect_equal(i, got[i], count);
        }
    }
}
