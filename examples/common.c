#include "common.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;

void fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(EXIT_FAILURE);
}

bool open_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    if (clGetPlatformIDs(COUNT(platforms), platforms, &count) != CL_SUCCESS)
        fail("finding a platform (set OCL_ICD_VENDORS to the build directory)", __FILE__, __LINE__);

    bool has_sched = false;
    for (cl_uint i = 0; i < count && i < COUNT(platforms) && !has_sched; i++) {
        has_sched = clGetExtensionFunctionAddressForPlatform(platforms[i], "clCancelEvent") != NULL;
        platform = platforms[has_sched ? i : 0];
    }
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    return has_sched;
}

cl_command_queue new_queue(cl_queue_properties name, cl_queue_properties value)
{
    cl_queue_properties properties[] = {name, value, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    REQUIRE(queue);
    return queue;
}

cl_mem new_zeroed_buffer(size_t size)
{
    void *zeros = calloc(1, size);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, NULL);
    free(zeros);
    REQUIRE(buffer);
    return buffer;
}

cl_program build_program(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16] = "building a program";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail(log, __FILE__, __LINE__);
    }
    return program;
}

cl_kernel new_kernel(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    REQUIRE(kernel);
    return kernel;
}

cl_int status_of(cl_event event)
{
    cl_int status;
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

uint64_t now(void)
{
    struct timespec reading;
    REQUIRE(clock_gettime(CLOCK_MONOTONIC, &reading) == 0);
    return 1000 * MILLISECOND * reading.tv_sec + reading.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, by_value);
    return values[(size_t)(fraction * (double)count)];
}
