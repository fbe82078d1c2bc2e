/* A group for each row, with two reductions in a helper: the softmax of a matrix. */
#include "workloads.h"

#include <math.h>

static const char source[] = SOURCE(
    float reduce(__local float *shared, float own, bool takes_maximum)
    {
        size_t lid = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[lid] = own;
        for (size_t gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lid < gap)
                shared[lid] = takes_maximum ? fmax(shared[lid], shared[lid + gap])
                                            : shared[lid] + shared[lid + gap];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        return shared[0];
    }

    __kernel void softmax(__global float *out, __global const float *in, __local float *shared,
                          int columns)
    {
        in += get_group_id(0) * columns;
        out += get_group_id(0) * columns;
        float most = -INFINITY, sum = 0.0f;
        for (int c = get_local_id(0); c < columns; c += get_local_size(0))
            most = fmax(most, in[c]);
        most = reduce(shared, most, true);
        for (int c = get_local_id(0); c < columns; c += get_local_size(0))
            sum += out[c] = exp(in[c] - most);
        sum = reduce(shared, sum, false);
        for (int c = get_local_id(0); c < columns; c += get_local_size(0))
            out[c] /= sum;
    }
);

void softmax(void)
{
    const int rows = 1500 * grow, columns = 1000, group = 128;
    const float *in = random_floats(rows * columns, -5, 5);
    cl_mem out = output(rows * columns * sizeof *in);

    build(source, "");
    STEP("softmax", RANGE(rows * group), RANGE(group), MEM(out),
         MEM(input(in, rows * columns * sizeof *in)), LOCAL(group * sizeof *in), INT(columns));
    while (launch()) {
        const float *got = result(out);
        FOR_SAMPLES (row, rows, 50) {
            double sum = 0;
            for (int i = row * columns; i < (row + 1) * columns; i++)
                sum += exp((double)in[i]);
            for (int i = row * columns; i < (row + 1) * columns; i++)
                expect_near(i, got[i], exp((double)in[i]) / sum, 1e-7);
        }
    }
}
