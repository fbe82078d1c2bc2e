/* Some kernels as a C programmer would write them: OpenMP, loops in an order that the compiler can
 * vectorise, and no intrinsics. Like the kernels, they keep the rules of floating point. */
#include "native.h"

#include <math.h>
#include <string.h>

static void add_scaled(const Value *args, Range global)
{
    float *restrict a = args[0].data, s = args[3].real;
    const float *restrict b = args[1].data, *restrict c = args[2].data;
#pragma omp parallel for simd
    for (size_t i = 0; i < global.size[0]; i++)
        a[i] = b[i] + s * c[i];
}

static void multiply(const Value *args, Range global)
{
    size_t cols = global.size[0], depth = args[5].integer;
    const float *a = args[1].data, *b = args[2].data;
#pragma omp parallel for
    for (size_t row = 0; row < global.size[1]; row++) {
        float *restrict sums = (float *)args[0].data + row * cols;
        memset(sums, 0, cols * sizeof *sums);
        for (size_t k = 0; k < depth; k++)
            for (size_t col = 0; col < cols; col++)
                sums[col] += a[row * depth + k] * b[k * cols + col];
    }
}

static void add_tap(float *restrict sums, const float *restrict row, int width, int dx, float tap)
{
    int first = clamp_int(-dx, 0, width), end = clamp_int(width - dx, first, width);
    for (int x = 0; x < first; x++)
        sums[x] += row[0] * tap;
    for (int x = first; x < end; x++)
        sums[x] += row[x + dx] * tap;
    for (int x = end; x < width; x++)
        sums[x] += row[width - 1] * tap;
}

static void filter(const Value *args, Range global)
{
    int width = (int)global.size[0], height = (int)global.size[1], radius = args[5].integer;
    const float *in = args[1].data;
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        float *sums = (float *)args[0].data + (size_t)y * width;
        const float *tap = args[2].data;
        memset(sums, 0, width * sizeof *sums);
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                add_tap(sums, in + (size_t)clamp_int(y + dy, 0, height - 1) * width, width, dx,
                        *tap++);
    }
}

static float normal_cdf(float x)
{
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float p = (((1.330274429f * t - 1.821255978f) * t + 1.781477937f) * t - 0.356563782f) * t +
              0.319381530f;
    float tail = 0.39894228f * expf(-0.5f * x * x) * p * t;
    return x > 0 ? 1 - tail : tail;
}

static void price(const Value *args, Range global)
{
    float *restrict call = args[0].data, *restrict put = args[1].data;
    const float *spot = args[2].data, *strike = args[3].data, *years = args[4].data;
    float rate = args[5].real, sigma = args[6].real;
#pragma omp parallel for simd
    for (size_t i = 0; i < global.size[0]; i++) {
        float s = spot[i], k = strike[i], t = years[i], spread = sigma * sqrtf(t);
        float d1 = (logf(s / k) + (rate + 0.5f * sigma * sigma) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = k * expf(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1 - n2) - s * (1 - n1);
    }
}

static void count_escapes(const Value *args, Range global)
{
    int *counts = args[0].data, limit = args[5].integer;
    float left = args[1].real, top = args[2].real, pitch = args[3].real;
#pragma omp parallel for schedule(dynamic)
    for (size_t py = 0; py < global.size[1]; py++) {
        for (size_t px = 0; px < global.size[0]; px++) {
            float cx = left + (float)px * pitch, cy = top + (float)py * pitch, x = 0, y = 0;
            int count = 0;
            for (; count < limit && x * x + y * y <= 4; count++) {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            counts[py * global.size[0] + px] = count;
        }
    }
}

static void attract(const Value *args, Range global)
{
    float (*accel)[4] = args[0].data, (*bodies)[4] = args[1].data, softening = args[2].real;
#pragma omp parallel for
    for (size_t i = 0; i < global.size[0]; i++) {
        float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
        for (size_t j = 0; j < global.size[0]; j++) {
            float dx = bodies[j][0] - bodies[i][0], dy = bodies[j][1] - bodies[i][1],
                  dz = bodies[j][2] - bodies[i][2];
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = bodies[j][3] * inverse * inverse * inverse;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        memcpy(accel[i], (float[]){x, y, z, 0}, sizeof *accel);
    }
}

static void multiply_sparse(const Value *args, Range global)
{
    float *restrict y = args[0].data;
    const int *start = args[1].data, *columns = args[2].data;
    const float *values = args[3].data, *x = args[4].data;
#pragma omp parallel for
    for (size_t row = 0; row < global.size[0]; row++) {
        float sum = 0;
        for (int e = start[row]; e < start[row + 1]; e++)
            sum += values[e] * x[columns[e]];
        y[row] = sum;
    }
}

static void count_bytes(const Value *args, Range global)
{
    (void)global;
    uint32_t *bins = args[0].data;
    const uint8_t *data = args[1].data;
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < args[2].integer; i++)
        bins[data[i]]++;
}

static void transpose_blocks(const Value *args, Range global)
{
    enum { BLOCK = 16 };
    size_t width = global.size[0], height = global.size[1];
    float *restrict out = args[0].data;
    const float *in = args[1].data;
#pragma omp parallel for
    for (size_t top = 0; top < height; top += BLOCK)
        for (size_t x = 0; x < width; x++)
            for (size_t y = top; y < top + BLOCK && y < height; y++)
                out[x * height + y] = in[y * width + x];
}

const Function functions[] = {
    {"triad", add_scaled},
    {"sgemm", multiply},
    {"convolve", filter},
    {"price", price},
    {"mandelbrot", count_escapes},
    {"gravity", attract},
    {"spmv", multiply_sparse},
    {"histogram", count_bytes},
    {"transpose", transpose_blocks},
    {0},
};

const Workload workloads[] = {
    {"triad", triad, NEEDS_NOTHING},
    {"sgemm_naive", sgemm_naive, NEEDS_NOTHING},
    {"sgemm_tiled", sgemm_tiled, NEEDS_NOTHING},
    {"convolve", convolve, NEEDS_NOTHING},
    {"black_scholes", black_scholes, NEEDS_NOTHING},
    {"mandelbrot", mandelbrot, NEEDS_NOTHING},
    {"nbody", nbody, NEEDS_NOTHING},
    {"spmv", spmv, NEEDS_NOTHING},
    {"histogram", histogram, NEEDS_NOTHING},
    {"transpose", transpose, NEEDS_NOTHING},
};
const size_t workload_count = COUNT(workloads);
