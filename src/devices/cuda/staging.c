#include "devices/cuda/staging.h"

#include "os/affinity.h"
#include "os/lock.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 256 << 10, SMALLEST_COPY = 2 << 20 }; /* less would be over before a helper woke */

enum { IDLE, ASKED, WORKING };

/* A thread's share. */
struct stager {
    struct bt_gpu *gpu;
    bt_cu_stream stream;
    char *chunks;      /* two, pinned */
    atomic_uint state; /* a helper's futex */
};

struct bt_staging {
    struct bt_lock lock; /* held for a whole copy, by its caller */
    unsigned ready;      /* stagers, of which the first is the caller's */
    struct stager stagers[BT_GPU_STAGERS];

    char *to;
    const char *from;
    size_t size;
    bool is_write;
    atomic_size_t taken; /* bytes */
    _Atomic bt_cu_result failure;
};

/* ---- Each thread moves one chunk over the bus while it copies another ---- */

struct chunk {
    size_t offset, size; /* of none, the size is 0 */
    char *pinned;
};

static struct chunk take_chunk(const struct stager *stager, unsigned turn)
{
    struct bt_staging *job = stager->gpu->staging;
    size_t taken = atomic_fetch_add(&job->taken, CHUNK), offset = BT_MIN(taken, job->size);
    return (struct chunk){offset, BT_MIN(job->size - offset, CHUNK),
                          stager->chunks + turn % 2 * CHUNK};
}

static bt_cu_result write_chunks(const struct stager *stager, const struct bt_staging *job)
{
    for (unsigned turn = 0;; turn++) {
        struct chunk chunk = take_chunk(stager, turn);
        memcpy(chunk.pinned, job->from + chunk.offset, chunk.size);
        bt_cu_result result = bt_cu.stream_wait(stager->stream);
        if (result == BT_CU_SUCCESS && chunk.size)
            result = bt_cu.copy(job->to + chunk.offset, chunk.pinned, chunk.size, stager->stream);
        if (result != BT_CU_SUCCESS || !chunk.size)
            return result;
    }
}

static bt_cu_result read_chunks(const struct stager *stager, const struct bt_staging *job)
{
    struct chunk arrived = {.pinned = stager->chunks};
    for (unsigned turn = 0;; turn++) {
        struct chunk next = take_chunk(stager, turn);
        bt_cu_result result =
            next.size ? bt_cu.copy(next.pinned, job->from + next.offset, next.size, stager->stream)
                      : BT_CU_SUCCESS;
        memcpy(job->to + arrived.offset, arrived.pinned, arrived.size);
        if (result != BT_CU_SUCCESS || !next.size ||
            (result = bt_cu.stream_wait(stager->stream)) != BT_CU_SUCCESS)
            return result;
        arrived = next;
    }
}

static void take_part(const struct stager *stager)
{
    struct bt_staging *job = stager->gpu->staging;
    bt_cu_result result = (job->is_write ? write_chunks : read_chunks)(stager, job);
    if (result != BT_CU_SUCCESS)
        job->failure = result;
}

/* ---- Helpers ---- */

static void help(void *argument)
{
    for (struct stager *stager = argument;;) {
        if (!atomic_compare_exchange_strong(&stager->state, &(unsigned){ASKED}, WORKING)) {
            bt_futex_wait(&stager->state, IDLE, BT_NEVER);
            continue;
        }
        if (bt_gpu_enter(stager->gpu)) {
            take_part(stager);
            bt_gpu_leave();
        }
        stager->state = IDLE;
    }
}

/* One that has begun has at most two chunks left. */
static void dismiss(struct stager *helper)
{
    if (!atomic_compare_exchange_strong(&helper->state, &(unsigned){ASKED}, IDLE))
        while (helper->state != IDLE)
            sched_yield();
}

static bool make_stager(struct bt_gpu *gpu, struct stager *stager)
{
    stager->gpu = gpu;
    stager->stream = gpu->staging_streams[stager - gpu->staging->stagers];
    if (!stager->chunks && bt_cu.host_allocate((void **)&stager->chunks, 2 * CHUNK, 0))
        return false;
    return stager == gpu->staging->stagers ||
           bt_thread_start(BT_THREAD_PREFIX "copy", 0, help, stager);
}

/* Returns whether there is a helper. */
static bool make_stagers(struct bt_gpu *gpu)
{
    struct bt_staging *staging = gpu->staging;
    struct bt_cpu_set cpus;
    if (staging->ready < 2 && bt_process_affinity(&cpus))
        while (staging->ready < BT_MIN(bt_count_cpus(&cpus), BT_GPU_STAGERS) &&
               make_stager(gpu, &staging->stagers[staging->ready]))
            staging->ready++;
    return staging->ready >= 2;
}

/* NULL if memory has run out. */
static struct bt_staging *staging_of(struct bt_gpu *gpu)
{
    struct bt_staging *made = gpu->staging ? NULL : calloc(1, sizeof *made);
    if (made && !atomic_compare_exchange_strong(&gpu->staging, &(struct bt_staging *){NULL}, made))
        free(made);
    return gpu->staging;
}

bool bt_stage_copy(struct bt_gpu *gpu, void *to, const void *from, size_t size, bool is_write,
                   bt_cu_result *result)
{
    struct bt_staging *job = size < SMALLEST_COPY ? NULL : staging_of(gpu);
    if (!job || !bt_try_lock(&job->lock))
        return false;
    bool stages = make_stagers(gpu);
    if (stages) {
        job->to = to;
        job->from = from;
        job->size = size;
        job->is_write = is_write;
        job->taken = 0;
        job->failure = BT_CU_SUCCESS;
        for (unsigned i = 1; i < job->ready; i++) {
            job->stagers[i].state = ASKED;
            bt_futex_wake(&job->stagers[i].state);
        }
        take_part(job->stagers);
        for (unsigned i = 1; i < job->ready; i++)
            dismiss(&job->stagers[i]);
        *result = job->failure;
    }
    bt_unlock(&job->lock);
    return stages;
}
