/* What the examples and benchmarks share: ordinary OpenCL set-up that exits on any error. */
#pragma once

#include <CL/cl_ext.h>
#include <CL/cl_ext_sched.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
#define CL(call) REQUIRE((call) == CL_SUCCESS)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MILLISECOND UINT64_C(1000000)

__attribute__((noreturn)) void fail(const char *what, const char *file, int line);

/* Set by open_device(). */
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;

/* Opens the first device of a platform that has cl_ext_sched. Failing that it opens any other
 * device, and returns false. */
bool open_device(void);

/* `name` is a queue property, or 0 for none. */
cl_command_queue new_queue(cl_queue_properties name, cl_queue_properties value);
cl_mem new_zeroed_buffer(size_t size);
cl_program build_program(const char *source);
cl_kernel new_kernel(cl_program program, const char *name);
cl_int status_of(cl_event event);

/* Nanoseconds on the clock of cl_ext_sched. */
uint64_t now(void);

/* Sorts the values, and returns the one that `fraction` of them lie below. */
double quantile(double *values, size_t count, double fraction);

#ifdef __cplusplus
}
#endif
