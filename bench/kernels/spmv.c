/* Sparse gather: a compressed-row matrix times a vector. */
#include "workloads.h"

static const char spmv_source[] = SOURCE(
    __kernel void spmv(__global float *y, __global const int *row_start,
                       __global const int *columns, __global const float *values,
                       __global const float *x, int rows)
    {
        int row = get_global_id(0);
        if (row < rows) {
            float sum = 0.0f;
            for (int e = row_start[row]; e < row_start[row + 1]; e++)
                sum += values[e] * x[columns[e]];
            y[row] = sum;
        }
    }
);

void spmv(void)
{
    const int rows = 150000 * grow, band = 2000;
    int *start = allocate((rows + 1) * sizeof *start);
    for (int r = 0; r < rows; r++)
        start[r + 1] = start[r] + random_below(33);
    const int entries = start[rows];
    int *columns = allocate(entries * sizeof *columns);
    for (int r = 0; r < rows; r++) /* mostly near the diagonal */
        for (int e = start[r]; e < start[r + 1]; e++)
            columns[e] = (r + random_below(random_below(8) ? band : rows)) % rows;
    const float *values = random_floats(entries, -1, 1), *x = random_floats(rows, -1, 1);
    cl_mem y = output(rows * sizeof *x);

    build(spmv_source, "");
    STEP("spmv", RANGE(rows), RANGE(128), MEM(y), MEM(input(start, (rows + 1) * sizeof *start)),
         MEM(input(columns, entries * sizeof *columns)),
         MEM(input(values, entries * sizeof *values)), MEM(input(x, rows * sizeof *x)), INT(rows));
    while (launch()) {
        const float *got = result(y);
        for (int r = 0; r < rows; r++) {
            double sum = 0;
            for (int e = start[r]; e < start[r + 1]; e++)
                sum += (double)values[e] * x[columns[e]];
            expect_near(r, got[r], sum, 5e-5);
        }
    }
}
