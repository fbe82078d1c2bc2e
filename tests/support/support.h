/* What most tests share. Criterion runs each test in a process of its own, on the runtime in the
 * build directory and with a cache there.
 *
 *     CL_SUITE(arithmetic);
 *
 *     Test(arithmetic, doubles_each_element)
 *     {
 *         int values[4] = {1, 2, 3, 4};
 *         cl_mem buffer = make_buffer(sizeof values, values);
 *         cl_kernel kernel =
 *             build_kernel(SOURCE(kernel void k(global int *v) { v[get_global_id(0)] *= 2; }), "");
 *         SET_ARGS(kernel, ARG(buffer));
 *         launch(kernel, 4, 0);
 *         read_buffer(buffer, values, sizeof values);
 *         cr_assert_eq(values[3], 8);
 *     }
 *
 * Every helper fails the test on an error. What they make is released when the test ends.
 */
#pragma once

#include "util/common.h"
#include "util/names.h"

#include <CL/cl_ext.h>
#include <criterion/criterion.h>

/* A context with one in-order queue, from open_device() to close_device(). */
extern struct fixture {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_uint device_count;
    cl_device_id devices[2]; /* the context's, starting with `device` */
} cl;

/* The device is the CPU, unless BATON_TEST_DEVICE asks for tests/test_device: "alone" in its
 * context, or "with-cpu". With BATON_TEST_GPU, a GPU takes that device's place: a "real" one, or
 * the "stand-in" of tests/cuda_stand_in. A test of what only the CPU promises begins with
 * ONLY_ON_CPU(why), and such a suite with choose_cpu(). */
bool is_on_test_device(void);
bool is_on_gpu(void);
bool is_on_stand_in(void);
void choose_cpu(void);
struct cuda_stand_in_controls *load_stand_in(void);
#define TEST_DEVICE_DIR BATON_BUILD_DIR "/test-device"
#define ONLY_ON_CPU(why)                                                                           \
    do {                                                                                           \
        if (is_on_test_device())                                                                   \
            cr_skip_test(why);                                                                     \
    } while (0)

#define NOT_ON_GPU(why)                                                                            \
    do {                                                                                           \
        if (is_on_gpu())                                                                           \
            cr_skip_test(why);                                                                     \
    } while (0)

void open_device(void);
void close_device(void);

#define CL_SUITE(name) TestSuite(name, .init = open_device, .fini = close_device, .timeout = 60)

/* For the oldest processor supported, which has no FMA, half conversions or masked loads. */
#define OLD_PROCESSOR_SUITE(name)                                                                  \
    TestSuite(name, .init = open_old_processor, .fini = close_device, .timeout = 60)
void open_old_processor(void);

/* The sanitizers' own locks may be held by another thread when a process forks. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAN_FORK_BESIDE_THREADS 0
#else
#define CAN_FORK_BESIDE_THREADS 1
#endif

/* ---- Checking results ---- */

#define CL_FAILS(call, expected)                                                                   \
    do {                                                                                           \
        cl_int got_ = (call);                                                                      \
        if (got_ != (expected))                                                                    \
            cr_assert_fail("%s gave %s (%d), not %s", #call, bt_error_name(got_), got_,            \
                           #expected);                                                             \
    } while (0)

#define CL_OK(call) CL_FAILS(call, CL_SUCCESS)

/* These call a function whose last argument is errcode_ret, and supply that:
 *     cl_event user = CL_MAKE(clCreateUserEvent, cl.context); */
#define CL_MAKE(function, ...)                                                                     \
    __extension__({                                                                                \
        cl_int err_ = 1;                                                                           \
        __auto_type made_ = function(__VA_ARGS__, &err_);                                          \
        if (err_ != CL_SUCCESS || !made_)                                                          \
            cr_assert_fail("%s gave %s (%d)", #function, bt_error_name(err_), err_);               \
        made_;                                                                                     \
    })

#define CL_MAKE_FAILS(expected, function, ...)                                                     \
    do {                                                                                           \
        cl_int err_ = 1;                                                                           \
        if (function(__VA_ARGS__, &err_) || err_ != (expected))                                    \
            cr_assert_fail("%s gave %s (%d), not NULL and %s", #function, bt_error_name(err_),     \
                           err_, #expected);                                                       \
    } while (0)

/* The answer to a query, which must have the size of `type`:
 *     CL_INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE) */
#define CL_INFO(type, function, ...)                                                               \
    __extension__({                                                                                \
        type answer_;                                                                              \
        size_t size_ = 0;                                                                          \
        CL_OK(function(__VA_ARGS__, sizeof answer_, &answer_, &size_));                            \
        if (size_ != sizeof answer_)                                                               \
            cr_assert_fail("%s(%s) answered with %zu bytes", #function, #__VA_ARGS__, size_);      \
        answer_;                                                                                   \
    })

cl_int status_of(cl_event event);

/* A function that the loader does not export. */
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, #name))

/* ---- Objects ---- */

/* Releases an object when the test ends, and returns it. */
#define KEEP(handle) ((__typeof__(handle))keep(handle, RELEASE_OF(handle)))
#define RELEASE_OF(handle)                                                                         \
    ((release_fn *)_Generic((handle),                                                              \
         cl_device_id: clReleaseDevice,                                                            \
         cl_context: clReleaseContext,                                                             \
         cl_command_queue: clReleaseCommandQueue,                                                  \
         cl_mem: clReleaseMemObject,                                                               \
         cl_sampler: clReleaseSampler,                                                             \
         cl_program: clReleaseProgram,                                                             \
         cl_kernel: clReleaseKernel,                                                               \
         cl_event: clReleaseEvent))
typedef cl_int release_fn(void *handle);
void *keep(void *handle, release_fn *release);

cl_command_queue make_queue(cl_command_queue_properties properties);
cl_event make_user_event(void);

/* Holds a copy of `contents`, or zeros if that is NULL. */
cl_mem make_buffer(size_t size, const void *contents);

/* Zeros from clSVMAlloc, which the host may touch between commands. */
void *make_shared(size_t size);

/* An allocation of unified shared memory, for cl.device unless it is the host's. */
void *make_unified(cl_unified_shared_memory_type_intel type, size_t size);

void read_buffer(cl_mem buffer, void *destination, size_t size);
void write_buffer(cl_mem buffer, const void *source, size_t size);

/* ---- Kernels ---- */

/* That of a kernel which requires none. */
int usual_sub_group_size(void);

#define SOURCE(...) #__VA_ARGS__

/* A failure shows the build log. */
cl_program build_program(const char *source, const char *options);
cl_kernel make_kernel(cl_program program, const char *name);

/* The only kernel in `source`. */
cl_kernel build_kernel(const char *source, const char *options);

struct argument {
    size_t size;
    const void *value;
};

#define ARG(value)                                                                                 \
    {                                                                                              \
        sizeof(value), (__typeof__(value)[])                                                       \
        {                                                                                          \
            value                                                                                  \
        }                                                                                          \
    }
#define LOCAL_ARG(size) {size, NULL}
#define SET_ARGS(kernel, ...)                                                                      \
    set_arguments(kernel, (struct argument[]){__VA_ARGS__},                                        \
                  BT_COUNT(((struct argument[]){__VA_ARGS__})))
void set_arguments(cl_kernel kernel, const struct argument *arguments, size_t count);

/* These run a kernel on cl.queue and wait until it completes. A local size of 0, or NULL, leaves
 * the choice to the runtime. */
void launch(cl_kernel kernel, size_t global_size, size_t local_size);
void launch_range(cl_kernel kernel, cl_uint dimensions, const size_t *global_size,
                  const size_t *local_size);

/* ---- Seeded random numbers ---- */

/* Advances `*state`, which may start at any value. */
uint64_t next_random(uint64_t *state);
void fill_random(void *bytes, size_t size, uint64_t seed);
