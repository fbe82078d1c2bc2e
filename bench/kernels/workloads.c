#include "workloads.h"

const Workload workloads[] = {
    {"triad", triad, NEEDS_NOTHING},
    {"sgemm_naive", sgemm_naive, NEEDS_NOTHING},
    {"sgemm_tiled", sgemm_tiled, NEEDS_NOTHING},
    {"reduce_scan", reduce_scan, NEEDS_NOTHING},
    {"convolve", convolve, NEEDS_NOTHING},
    {"black_scholes", black_scholes, NEEDS_NOTHING},
    {"mandelbrot", mandelbrot, NEEDS_NOTHING},
    {"nbody", nbody, NEEDS_NOTHING},
    {"spmv", spmv, NEEDS_NOTHING},
    {"histogram", histogram, NEEDS_NOTHING},
    {"sha256", sha256, NEEDS_NOTHING},
    {"color_grade", color_grade, NEEDS_NOTHING},
    {"transpose", transpose, NEEDS_NOTHING},
    {"fft_double", fft_double, NEEDS_DOUBLE},
    {"median", median, NEEDS_NOTHING},
    {"image_rotate", image_rotate, NEEDS_IMAGES},
};
const size_t workload_count = COUNT(workloads);
