/* Shares tiles of work among the first devices of all platforms, say Baton and another vendor's
 * GPU. Each platform has a set, one poll() watches them all, and whichever device finishes a tile
 * gets the next. No line depends on whose platform it is. */
#include "common.h"

#include <poll.h>
#include <stdio.h>

enum { MAX_WORKERS = 8, TILES = 64, TILE_SIZE = 1024 };

static const char source[] = "kernel void square(uint first, global uint *tile) {\n"
                             "    uint n = first + get_global_id(0);\n"
                             "    tile[get_global_id(0)] = n * n;\n"
                             "}\n";

static struct worker {
    char name[128];
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem tile;
    cl_event_set_ext set;
    int tiles_done;
} workers[MAX_WORKERS];
static struct pollfd descriptors[MAX_WORKERS];
static int worker_count;

static cl_uint squares[TILES * TILE_SIZE], tiles_started;

/* The helpers of common.h work on the device and context that are set here. */
static void add_worker(cl_platform_id owner)
{
    if (clGetDeviceIDs(owner, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return;
    REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    struct worker *worker = &workers[worker_count];
    *worker = (struct worker){.queue = new_queue(0, 0),
                              .kernel = new_kernel(build_program(source), "square"),
                              .tile = new_zeroed_buffer(TILE_SIZE * sizeof *squares),
                              .set = clCreateEventSet(owner, NULL)};
    CL(clGetPlatformInfo(owner, CL_PLATFORM_NAME, sizeof worker->name, worker->name, NULL));
    CL(clSetKernelArg(worker->kernel, 1, sizeof worker->tile, &worker->tile));

    struct pollfd *descriptor = &descriptors[worker_count++];
    descriptor->events = POLLIN;
    CL(clGetEventSetInfo(worker->set, CL_EVENT_SET_FD_EXT, sizeof(int), &descriptor->fd, NULL));
}

static void start_tile(struct worker *worker)
{
    if (tiles_started == TILES)
        return;
    cl_uint first = tiles_started++ * TILE_SIZE;
    cl_event read;
    CL(clSetKernelArg(worker->kernel, 0, sizeof first, &first));
    CL(clEnqueueNDRangeKernel(worker->queue, worker->kernel, 1, NULL, &(size_t){TILE_SIZE}, NULL, 0,
                              NULL, NULL));
    CL(clEnqueueReadBuffer(worker->queue, worker->tile, CL_FALSE, 0, TILE_SIZE * sizeof *squares,
                           &squares[first], 0, NULL, &read));
    CL(clAddToEventSet(worker->set, read, NULL)); /* this also flushes the queue */
    CL(clReleaseEvent(read));
}

static bool collect_tile(struct worker *worker)
{
    cl_event_completion_ext done;
    cl_uint count;
    if (clWaitForEventSet(worker->set, 0, 1, &done, &count) != CL_SUCCESS)
        return false;
    REQUIRE(done.status == CL_COMPLETE);
    CL(clReleaseEvent(done.event));
    worker->tiles_done++;
    start_tile(worker);
    return true;
}

int main(void)
{
    cl_platform_id platforms[MAX_WORKERS];
    cl_uint count;
    CL(clGetPlatformIDs(MAX_WORKERS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MAX_WORKERS; i++)
        add_worker(platforms[i]);
    REQUIRE(worker_count > 0);

    for (int i = 0; i < worker_count; i++)
        start_tile(&workers[i]);
    for (int done = 0; done < TILES;) {
        poll(descriptors, worker_count, -1);
        for (int i = 0; i < worker_count; i++)
            done += descriptors[i].revents && collect_tile(&workers[i]);
    }

    for (cl_uint n = 0; n < COUNT(squares); n++)
        REQUIRE(squares[n] == n * n);
    for (int i = 0; i < worker_count; i++) {
        printf("%s: %d tiles\n", workers[i].name, workers[i].tiles_done);
        CL(clReleaseEventSet(workers[i].set));
    }
    return 0;
}
