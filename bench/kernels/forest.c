/* Each load decides the next: inference in a forest of decision trees. */
#include "workloads.h"

static const char source[] = SOURCE(
    __kernel void vote(__global float *score, __global const float *samples,
                       __global const uchar *feature, __global const float *limit, int trees)
    {
        __global const float *sample = samples + get_global_id(0) * 16;
        float sum = 0;
        for (int tree = 0; tree < trees; tree++) {
            int node = 1;
            while (node < 64)
                node = 2 * node + (sample[feature[tree * 128 + node] % 16] > limit[tree * 128 + node]);
            sum += limit[tree * 128 + node];
        }
        score[get_global_id(0)] = sum;
    }
);

void forest(void)
{
    const int n = 10000 * grow * grow, trees = 40, nodes = 128 * trees;
    const float *samples = random_floats(16 * n, 0, 1), *limit = random_floats(nodes, 0, 1);
    const uint8_t *feature = random_bytes(nodes);
    cl_mem score = output(n * sizeof(float));

    build(source, "");
    STEP("vote", RANGE(n), ANY_GROUP, MEM(score), MEM(input(samples, 16 * n * sizeof(float))),
         MEM(input(feature, nodes)), MEM(input(limit, nodes * sizeof(float))), INT(trees));
    while (launch()) {
        const float *got = result(score);
        FOR_SAMPLES (i, n, 2000) {
            double sum = 0;
            for (int root = 0; root < nodes; root += 128) {
                int node = 1;
                while (node < 64)
                    node +=
                        node + (samples[16 * i + feature[root + node] % 16] > limit[root + node]);
                sum += limit[root + node];
            }
            expect_near(i, got[i], sum, 1e-4);
        }
    }
}
