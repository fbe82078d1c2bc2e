/* Copies between pageable memory and a GPU, on a few threads. The driver would do it on one, whose
 * memcpy() is several times slower than the bus. */
#pragma once

#include "devices/cuda/driver.h"
#include "os/lock.h"

enum { BT_STAGING_THREADS = 4 }; /* at most, counting the caller */

struct bt_gpu;

/* A thread's share. */
struct bt_stager {
    struct bt_gpu *gpu;
    bt_cu_stream stream;
    char *chunks;      /* two, pinned */
    atomic_uint state; /* a helper's futex */
};

struct bt_staging {
    struct bt_lock lock; /* held for a whole copy, by its caller */
    unsigned ready;      /* stagers, of which the first is the caller's */
    struct bt_stager stagers[BT_STAGING_THREADS];

    char *to;
    const char *from;
    size_t size;
    bool is_write;
    atomic_size_t taken; /* bytes */
    _Atomic bt_cu_result failure;
};

/* The thread has entered the driver, and nothing else is using the bytes. Returns false if the copy
 * is better left to the driver. Otherwise it is over, with `*result`. */
bool bt_stage_copy(struct bt_gpu *gpu, void *to, const void *from, size_t size, bool is_write,
                   bt_cu_result *result);
