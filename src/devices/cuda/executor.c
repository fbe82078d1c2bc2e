#include "devices/cuda/executor.h"

#include "devices/cuda/assignment.h"
#include "devices/cuda/issue.h"
#include "devices/cuda/memory.h"
#include "devices/cuda/waiting.h"
#include "os/affinity.h"
#include "os/clock.h"
#include "os/fork.h"
#include "os/thread.h"
#include "util/cache_lines.h"
#include "util/hash.h"

#include <string.h>

enum {
    QUICK_SUCCESSION = 2 * BT_MICROSECOND, /* less than a launch takes */
    STOP_TIME = 150 * BT_MICROSECOND,
};

static struct bt_gpu_stream *lock_stream(struct bt_executor *executor)
{
    bt_lock(&bt_stream_of(executor)->lock);
    return bt_stream_of(executor);
}

/* ---- Preparing. Each step keeps what it has made, for another try. ---- */

/* A multiprocessor caches one stream's signals by the line. */
union padded_signals {
    struct bt_gpu_signals signals;
    char line[128];
};

static bt_cu_result allocate_channels(struct bt_gpu *gpu)
{
    struct bt_gpu_channel *first = &gpu->streams->channel;
    bt_cu_result result = BT_CU_SUCCESS;
    for (unsigned i = 0; i < BT_GPU_STREAMS && result == BT_CU_SUCCESS; i++)
        result = bt_gpu_make_stream(gpu, &gpu->streams[i].channel.stream, gpu->streams[i].priority);
    if (result == BT_CU_SUCCESS && !first->mailbox)
        result =
            bt_cu.host_allocate((void **)&first->mailbox, BT_GPU_STREAMS * sizeof *first->mailbox,
                                BT_CU_MEMHOSTALLOC_DEVICEMAP);
    if (result == BT_CU_SUCCESS && !first->signals)
        result = bt_gpu_allocate_block(gpu, (void **)&first->signals,
                                       BT_GPU_STREAMS * sizeof(union padded_signals));
    return result;
}

/* All at once, before any launch. So a queue that is made beside an endless kernel gives the driver
 * nothing to do, which might wait for that. */
static bt_cu_result open_channels(struct bt_gpu *gpu)
{
    bt_cu_result result = allocate_channels(gpu);
    if (result != BT_CU_SUCCESS)
        return result;

    const struct bt_gpu_channel first = gpu->streams->channel;
    union padded_signals contents[BT_GPU_STREAMS] = {0};
    memset(first.mailbox, 0, BT_GPU_STREAMS * sizeof *first.mailbox);
    for (unsigned i = 0; i < BT_GPU_STREAMS; i++) {
        struct bt_gpu_channel *channel = &gpu->streams[i].channel;
        channel->mailbox = contents[i].signals.mailbox = first.mailbox + i;
        channel->signals = &((union padded_signals *)first.signals)[i].signals;
    }
    result = bt_cu.copy(first.signals, contents, sizeof contents, first.stream);
    return result ? result : bt_cu.stream_wait(first.stream);
}

/* Shared memory keeps what other streams and processes have left there: see compiler/ptx/signals.h.
 */
static uint64_t first_ticket(const struct bt_gpu_stream *stream)
{
    uint64_t seed[] = {bt_now(), (uintptr_t)stream}, ticket;
    struct bt_hash hash = bt_hash((struct bt_span){(const char *)seed, sizeof seed});
    memcpy(&ticket, &hash, sizeof ticket);
    return ticket >> 1;
}

/* The stream for migrations comes first, and opens the channels of all. */
static cl_int prepare_locked(struct bt_gpu_stream *stream)
{
    struct bt_gpu *gpu = stream->channel.gpu;
    if (stream->is_prepared)
        return CL_SUCCESS;
    cl_int err = CL_SUCCESS;
    if (stream->channel.index == BT_GPU_MIGRATIONS) {
        if (!bt_gpu_enter(gpu))
            return CL_OUT_OF_RESOURCES;
        err = bt_gpu_check(gpu, open_channels(gpu), "make its streams");
        bt_gpu_leave();
    }
    stream->ticket = first_ticket(stream);
    if (err == CL_SUCCESS &&
        !bt_thread_start(BT_THREAD_PREFIX "stream", 0, bt_gpu_run_stream, stream))
        err = CL_OUT_OF_HOST_MEMORY;
    stream->is_prepared = err == CL_SUCCESS;
    return err;
}

/* The stream for migrations has no work before something else has started the GPU. */
static cl_int prepare(struct bt_executor *executor)
{
    struct bt_gpu_stream *stream = bt_stream_of(executor);
    struct bt_gpu *gpu = stream->channel.gpu;
    if (stream->channel.index == BT_GPU_MIGRATIONS && !gpu->has_started)
        return gpu->fork_epoch == bt_fork_epoch() ? CL_SUCCESS : CL_OUT_OF_RESOURCES;

    cl_int err = bt_gpu_start(gpu);
    if (err != CL_SUCCESS || stream->is_prepared)
        return err;
    pthread_mutex_lock(&gpu->start_lock);
    if ((err = prepare_locked(&gpu->streams[BT_GPU_MIGRATIONS])) == CL_SUCCESS)
        err = prepare_locked(stream);
    pthread_mutex_unlock(&gpu->start_lock);
    return err;
}

/* ---- Commands ---- */

/* Commands that come faster than the driver takes them are better issued together. A runner that
 * sleeps on a long launch would not do that in time. */
static bool is_better_later(const struct bt_gpu_stream *stream)
{
    if (stream->is_reporting)
        return true;
    return stream->landed + 1 < stream->launched && stream->awaited == BT_NO_FLIGHT &&
           !stream->long_flights &&
           (stream->issuing + 1 < stream->submitted ||
            bt_now() < stream->issued_at + QUICK_SUCCESSION);
}

static void submit(struct bt_node *command, BT_UNUSED void *local)
{
    struct bt_gpu_stream *stream = lock_stream(command->executor);
    assert(stream->submitted - stream->reported < BT_GPU_WINDOW);
    if (stream->submitted == stream->reported)
        BT_STORE_RELAXED(&stream->head_since, bt_now());
    *bt_slot_at(stream, stream->submitted++) = (struct bt_gpu_slot){.command = command};
    if (!is_better_later(stream) && bt_gpu_enter(stream->channel.gpu)) {
        bt_stream_issue(stream, false);
        bt_gpu_leave();
    }
    bool is_stalled = stream->landed == stream->launched && !stream->is_reporting;
    bt_stream_publish(stream);
    bt_unlock(&stream->lock);
    bt_gpu_wake_runner(stream, is_stalled);
}

/* NULL once it has been reported. */
static struct bt_gpu_slot *find_begun(struct bt_gpu_stream *stream, const struct bt_node *command)
{
    for (uint64_t index = stream->reported; index < stream->begun; index++)
        if (bt_slot_at(stream, index)->command == command)
            return bt_slot_at(stream, index);
    return NULL;
}

static void stop(struct bt_gpu_stream *stream, struct bt_gpu_slot *slot)
{
    struct bt_gpu_mailbox *mailbox = stream->channel.mailbox;
    slot->is_interrupted = true;
    bt_stream_withdraw(stream); /* (3) */
    if (slot->may_stop && slot->ticket > mailbox->stopped)
        mailbox->stopped = slot->ticket;
    BT_STORE_RELAXED(&stream->expected_end, bt_now() + STOP_TIME);
}

static void interrupt(struct bt_node *command, BT_UNUSED struct bt_worklist *worklist)
{
    struct bt_gpu_stream *stream = lock_stream(command->executor);
    struct bt_gpu_slot *slot = find_begun(stream, command);
    bool stops = slot && !slot->failure && !bt_is_settled_to_complete(slot);
    if (stops)
        stop(stream, slot);
    bt_unlock(&stream->lock);
    if (stops)
        bt_gpu_wake_runner(stream, true);
}

/* A block that is running has had all before it started, and only so many of those can be left. */
static uint64_t done_in_flight(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot)
{
    const struct bt_gpu_flight *flight = bt_flight_at(stream, stream->landed);
    uint64_t word = stream->channel.mailbox->block;
    uint32_t block = word;
    bool is_its_own = slot->flights && flight->slot == slot && word >> 32 == (uint32_t)slot->ticket;
    /* Only a first grid, since the next may have begun before the host hears of it. */
    if (!is_its_own || slot->done || block <= flight->resident_blocks || block >= flight->blocks)
        return 0;
    return (block - flight->resident_blocks) * flight->count / flight->blocks;
}

static uint64_t progress(struct bt_node *command)
{
    struct bt_gpu_stream *stream = lock_stream(command->executor);
    const struct bt_gpu_slot *slot = find_begun(stream, command);
    uint64_t done = slot ? slot->done + done_in_flight(stream, slot) : 0;
    bt_unlock(&stream->lock);
    return done;
}

static void recall(struct bt_executor *executor)
{
    struct bt_gpu_stream *stream = lock_stream(executor);
    bt_stream_withdraw(stream);
    stream->submitted = stream->begun;
    stream->issuing = stream->reported;
    stream->is_halted = false;
    bt_stream_publish(stream);
    bt_unlock(&stream->lock);
}

/* ---- The streams ---- */

/* It is called again and again, so it need not wait for a lock, or for a launch to begin. */
static void stop_launches(struct bt_exit_hook *hook)
{
    struct bt_gpu *gpu = BT_CONTAINER_OF(hook, struct bt_gpu, exit_hook);
    for (struct bt_gpu_stream *stream = gpu->streams; stream < gpu->streams + BT_GPU_STREAMS;
         stream++) {
        if (!bt_try_lock(&stream->lock))
            continue;
        for (uint64_t index = stream->reported; index < stream->begun; index++)
            if (!bt_is_settled_to_complete(bt_slot_at(stream, index)))
                stop(stream, bt_slot_at(stream, index));
        bt_unlock(&stream->lock);
    }
}

struct bt_executor *bt_gpu_open_streams(struct bt_gpu *gpu)
{
    static const struct bt_executor_ops ops = {.prepare = prepare,
                                               .submit = submit,
                                               .interrupt = interrupt,
                                               .progress = progress,
                                               .recall = recall,
                                               .flush = bt_gpu_flush,
                                               .watch = bt_gpu_watch};
    if (!(gpu->streams = bt_allocate_cache_lines(BT_GPU_STREAMS * sizeof *gpu->streams)))
        return NULL;
    for (unsigned i = 0; i < BT_GPU_STREAMS; i++) {
        struct bt_gpu_stream *stream = &gpu->streams[i];
        stream->executor.ops = &ops;
        stream->priority = bt_gpu_priority_of_stream(i);
        stream->channel.index = i;
        stream->channel.gpu = gpu;
        stream->awaited = BT_NO_FLIGHT;
        bt_executor_keep_order(&stream->executor, &stream->pipeline, BT_GPU_WINDOW);
    }
    gpu->exit_hook.stop_launches = stop_launches;
    return &gpu->streams[BT_GPU_MIGRATIONS].executor;
}
