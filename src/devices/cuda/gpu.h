/* One GPU, and the right to call the driver for it. docs/internals/gpu.md has the design. */
#pragma once

#include "devices/cuda/driver.h"
#include "devices/cuda/exclusive.h"
#include "devices/cuda/exit.h"
#include "devices/device.h"

struct bt_gpu_stream;

enum { BT_GPU_STAGERS = 4 }; /* threads that copy pageable memory together, the caller included */

/* It lasts as long as the process. */
struct bt_gpu {
    /* Immutable once the device is open. */
    int handle;
    unsigned fork_epoch; /* of the process that started the driver */
    unsigned multiprocessors, threads_per_multiprocessor, max_shared_bytes;
    size_t max_pitch;
    bool overlaps_launches; /* in a graph: see BT_VARIANT_OVERLAPS */
    struct bt_device_description description;
    struct bt_gpu_stream *streams;
    struct bt_exit_hook exit_hook;

    /* Made by bt_gpu_start(), under its lock. */
    pthread_mutex_t start_lock;
    atomic_bool has_started;
    bt_cu_context context;
    bt_cu_pool pool;
    bt_cu_stream pool_stream; /* allocates and frees, and so never waits */
    bt_cu_stream own_stream;  /* for a thread that waits for what it puts there */
    bt_cu_stream staging_streams[BT_GPU_STAGERS];
    bt_cu_module helpers;
    bt_cu_function gate, fill;
    int least_priority, greatest_priority;

    struct bt_exclusive exclusive;
    _Atomic(struct bt_staging *) staging; /* made when it is first needed */
    atomic_uint unloads;                  /* of modules, so far */
    _Atomic uint64_t bus_pace;            /* see transfer.c */

    _Atomic(const char *) failure; /* set once */
    char fault[200];

    _Atomic uint64_t busy_streams; /* a bit for each that has commands or steps */
    atomic_uint held_connections;  /* see stream.h */
    _Atomic uint64_t watched_at;   /* when an application's thread last polled them; or 0 */
};

static inline struct bt_gpu *bt_gpu_of(const struct bt_device *device)
{
    return device->state;
}

/* Takes the driver's primary context, which costs some 100 ms the first time, and much memory.
 * After a failure it may be tried again. */
cl_int bt_gpu_start(struct bt_gpu *gpu);

/* Why it can do no more: a fault, a fork, or the process's exit. Otherwise NULL. */
const char *bt_gpu_failure(const struct bt_gpu *gpu);

/* Every call of the driver stands between these two, which leave the thread's current context as it
 * was. The first fails if the GPU has. */
bool bt_gpu_enter(struct bt_gpu *gpu);
void bt_gpu_leave(void);

/* Between those: returns OpenCL's word for a result. It logs an error of `what`, and notes whether
 * that has left the context unusable. */
cl_int bt_gpu_check(struct bt_gpu *gpu, bt_cu_result result, const char *what);

/* Also between those, unless `*stream` has been made. Now and then this waits until the GPU is
 * idle, so all streams are made before the first launch. */
bt_cu_result bt_gpu_make_stream(const struct bt_gpu *gpu, bt_cu_stream *stream,
                                enum bt_priority priority);
