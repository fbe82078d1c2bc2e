/* Large transfers on whichever runtime OCL_ICD_VENDORS selects. Prints one line for each, with the
 * median time from the enqueue call to the end of clFinish(): name, milliseconds, unit. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIB = 1 << 20, LARGEST = 128 * MIB, MOST_ROUNDS = 101, ROW = 4096 };

static cl_context context;
static cl_command_queue queue;
static cl_mem source, destination;
static char *host, *pinned;

static void check(cl_int err)
{
    if (err != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", err);
        exit(1);
    }
}

static cl_int read_buffer(size_t size)
{
    return clEnqueueReadBuffer(queue, source, CL_TRUE, 0, size, host, 0, NULL, NULL);
}

static cl_int write_buffer(size_t size)
{
    return clEnqueueWriteBuffer(queue, destination, CL_TRUE, 0, size, host, 0, NULL, NULL);
}

static cl_int read_to_pinned(size_t size)
{
    return clEnqueueReadBuffer(queue, source, CL_TRUE, 0, size, pinned, 0, NULL, NULL);
}

static cl_int write_from_pinned(size_t size)
{
    return clEnqueueWriteBuffer(queue, destination, CL_TRUE, 0, size, pinned, 0, NULL, NULL);
}

static cl_int copy(size_t size)
{
    return clEnqueueCopyBuffer(queue, source, destination, 0, 0, size, 0, NULL, NULL);
}

/* The left half of each row. */
static cl_int copy_rectangle(size_t size)
{
    const size_t origin[3] = {0}, region[3] = {ROW / 2, size / ROW, 1};
    return clEnqueueCopyBufferRect(queue, source, destination, origin, origin, region, ROW, 0, ROW,
                                   0, 0, NULL, NULL);
}

static cl_int fill_zero(size_t size)
{
    return clEnqueueFillBuffer(queue, destination, &(cl_float){0}, 4, 0, size, 0, NULL, NULL);
}

static cl_int fill_pattern(size_t size)
{
    return clEnqueueFillBuffer(queue, destination, &(cl_float){1}, 4, 0, size, 0, NULL, NULL);
}

/* A new buffer's pages have yet to be found and cleared. */
static cl_int create_and_write(size_t size)
{
    cl_int err;
    cl_mem fresh = clCreateBuffer(context, 0, size, NULL, &err);
    check(err);
    check(clEnqueueWriteBuffer(queue, fresh, CL_TRUE, 0, size, host, 0, NULL, NULL));
    return clReleaseMemObject(fresh);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *name, cl_int (*transfer)(size_t size), size_t size)
{
    double times[MOST_ROUNDS];
    size_t rounds = size < LARGEST ? MOST_ROUNDS : 7;
    for (size_t i = 0; i < rounds; i++) {
        double start = now_ms();
        check(transfer(size));
        check(clFinish(queue));
        times[i] = now_ms() - start;
    }
    qsort(times, rounds, sizeof *times, compare_times);
    printf("%s_%zuMiB\t%.4f\tms\n", name, size / MIB, times[rounds / 2]);
}

static cl_mem make_buffer(void)
{
    cl_int err;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, LARGEST, host, &err);
    check(err);
    return buffer;
}

/* The usual way to get memory that a GPU can reach by itself. */
static char *map_host_buffer(void)
{
    cl_int err;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, LARGEST, NULL, &err);
    check(err);
    char *bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, LARGEST,
                                     0, NULL, NULL, &err);
    check(err);
    return memset(bytes, 1, LARGEST);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int err;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    check(err);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &err);
    check(err);

    host = malloc(LARGEST);
    check(host ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    memset(host, 1, LARGEST);
    source = make_buffer();
    destination = make_buffer();
    pinned = map_host_buffer();

#define MEASURE(transfer) measure(#transfer, transfer, size)
    for (size_t size = 4 * MIB; size <= LARGEST; size *= 32) {
        MEASURE(read_buffer);
        MEASURE(write_buffer);
        MEASURE(read_to_pinned);
        MEASURE(write_from_pinned);
        MEASURE(copy);
        MEASURE(copy_rectangle);
        MEASURE(fill_zero);
        MEASURE(fill_pattern);
        MEASURE(create_and_write);
    }
    return 0;
}
