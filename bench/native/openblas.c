/* The matrix products, by OpenBLAS. */
#include "native.h"

#include <cblas.h>

static void multiply(const Value *args, Range global)
{
    int rows = (int)global.size[1], cols = (int)global.size[0], depth = args[5].integer;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, cols, depth, 1, args[1].data,
                depth, args[2].data, cols, 0, args[0].data, cols);
}

const Function functions[] = {{"sgemm", multiply}, {0}};

const Workload workloads[] = {
    {"sgemm_naive", sgemm_naive, NEEDS_NOTHING},
    {"sgemm_tiled", sgemm_tiled, NEEDS_NOTHING},
};
const size_t workload_count = COUNT(workloads);
