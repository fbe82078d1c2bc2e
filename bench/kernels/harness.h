/*
 * A runtime-neutral OpenCL kernel benchmark: what a workload needs from the harness.
 *
 * A workload is a function that makes its inputs, describes one launch as a list of
 * kernel steps, and checks the results:
 *
 *     build(source, "");
 *     STEP("scale", RANGE(n), ANY_GROUP, MEM(out), MEM(in), FLOAT(2), INT(n));
 *     while (launch()) {
 *         const float *got = result(out);
 *         for (int i = 0; i < n; i++)
 *             expect_near(i, got[i], 2.0 * x[i], 1e-6);
 *     }
 *
 * Any failure ends the workload at once. The harness owns and frees all it hands out.
 */
#pragma once

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PI 3.14159265358979323846

/* ---- The suite, defined by the file linked with the harness ---- */

typedef enum { NEEDS_NOTHING, NEEDS_DOUBLE, NEEDS_IMAGES } Needs;

typedef struct {
    const char *name;
    void (*run)(void);
    Needs needs;
} Workload;

extern const Workload workloads[];
extern const size_t workload_count;

/* The sizes suit two cores. KERNEL_GROW=8 makes most sides 8 times as long, which suits a GPU. */
extern int grow;

/* ---- Host data; the generator is seeded from the workload's name ---- */

void *allocate(size_t bytes); /* zeroed */
uint32_t random_word(void);
int random_below(int limit);
float random_float(float low, float high);
float *random_floats(size_t count, float low, float high);
void *random_bytes(size_t bytes);

/* ---- Device data ---- */

cl_mem input(const void *data, size_t bytes);
cl_mem output(size_t bytes);                  /* poisoned before each checked launch */
cl_mem inout(const void *data, size_t bytes); /* restored, untimed, before every launch */

/* RGBA images whose channels are CL_UNORM_INT8 or CL_FLOAT. */
cl_mem input_image(const void *data, cl_channel_type type, size_t width, size_t height);
cl_mem output_image(cl_channel_type type, size_t width, size_t height);
cl_sampler sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

/* ---- Describing a launch ---- */

#define SOURCE(...) #__VA_ARGS__

typedef struct {
    size_t size[3]; /* unused dimensions are zero */
} Range;

#define RANGE(...) ((Range){{__VA_ARGS__}})
#define ANY_GROUP RANGE(0) /* a NULL local size */

typedef struct {
    size_t size;
    const void *value;
} Arg;

#define VALUE(type, ...)                                                                           \
    {                                                                                              \
        sizeof(type), (type[])                                                                     \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define MEM(x) VALUE(cl_mem, x)
#define INT(x) VALUE(cl_int, x)
#define FLOAT(x) VALUE(cl_float, x)
#define DOUBLE(x) VALUE(cl_double, x)
#define LOCAL(bytes) {bytes, NULL}

void build(const char *source, const char *options);

/* Appends a kernel to the launch. The global size is rounded up to whole groups. */
void add_step(const char *kernel, Range global, Range local, const Arg *args);
#define STEP(kernel, global, local, ...)                                                           \
    add_step(kernel, global, local, (Arg[]){__VA_ARGS__, {0, NULL}})

/*
 * Returns true twice, each time with fresh results to check: after the warm-up, and
 * after one more launch that follows the timed ones (a runtime may recompile hot code).
 */
bool launch(void);

/* ---- Checking ---- */

const void *result(cl_mem mem);
void expect_equal(size_t index, int64_t got, int64_t want);
void expect_between(size_t index, double got, double low, double high);
void expect_near(size_t index, double got, double want, double tolerance);

/* Visits 0, n - 1 and about `count` irregularly spaced indices in between. */
int next_sample(int index, int n, int count);
#define FOR_SAMPLES(i, n, count) for (int(i) = 0; (i) < (n); (i) = next_sample(i, n, count))

static inline int clamp_int(int x, int low, int high)
{
    return x < low ? low : x > high ? high : x;
}
