#include "stream.h"

#include "controls.h"
#include "devices/cpu/transfer.h"
#include "os/affinity.h"
#include "os/clock.h"
#include "os/floating_point.h"
#include "os/thread.h"
#include "scheduler/graph/pipeline.h"
#include "scheduler/graph/report.h"
#include "scheduler/pool/scratch.h"

#include <pthread.h>
#include <unistd.h>

enum { WINDOW = 4, CHUNK_NANOSECONDS = 200000, PAUSE_MICROSECONDS = 100 };

__attribute__((visibility("default"))) struct test_device_controls test_device_controls;

struct slot {
    struct bt_node *command;
    struct bt_outcome outcome;
};

static struct stream {
    struct bt_executor executor;
    struct bt_pipeline pipeline;
    struct bt_scratch scratch;

    pthread_mutex_t lock; /* guards what is not atomic below */
    pthread_cond_t changed;
    bool has_runner, has_reporter;
    bool is_halted; /* from a command that did not complete until a recall */

    /* A ring, in which reported <= ended <= begun <= submitted. */
    struct slot slots[WINDOW];
    uint64_t reported, ended, begun, submitted;

    /* Of the command that is running. */
    atomic_int stop;
    _Atomic uint64_t done;
} streams[STREAM_COUNT];

static struct stream *lock_stream(struct bt_executor *executor)
{
    struct stream *stream = BT_CONTAINER_OF(executor, struct stream, executor);
    pthread_mutex_lock(&stream->lock);
    return stream;
}

/* ---- The device's side ---- */

/* Returns the result of the work. Chunks grow until progress rises at a steady pace. */
static cl_int run_until(struct stream *stream, struct bt_node *command, uint64_t end)
{
    const struct bt_pool_work *work = BT_CONTAINER_OF(command->work, struct bt_pool_work, base);
    for (uint64_t size = BT_MAX(work->grain, 1); stream->done < end;) {
        uint64_t count = BT_MIN(size, end - stream->done), began = bt_now();
        struct bt_chunk chunk = {.first = stream->done,
                                 .count = count,
                                 .stop = &stream->stop,
                                 .scratch = &stream->scratch,
                                 .worker_count = 1};
        cl_int result = work->run(command->payload, &chunk);
        bt_reset_floating_point();
        if (result < 0)
            return result;
        stream->done += chunk.count;
        if (chunk.count < count || (stream->stop && stream->done < end))
            return CL_CANCELLED_EXT;
        size *= bt_now() - began < CHUNK_NANOSECONDS && size < end ? 2 : 1;
    }
    return CL_COMPLETE;
}

static cl_int upset_copy(struct stream *stream)
{
    struct test_device_controls *controls = &test_device_controls;
    if (controls->pauses_copies) {
        controls->paused_copies++;
        while (controls->pauses_copies && !stream->stop)
            usleep(PAUSE_MICROSECONDS);
        controls->paused_copies--;
    }
    for (int left = controls->copies_to_fail; left > 0;)
        if (atomic_compare_exchange_weak(&controls->copies_to_fail, &left, left - 1))
            return CL_OUT_OF_RESOURCES;
    return stream->stop ? CL_CANCELLED_EXT : CL_COMPLETE;
}

static struct bt_outcome run(struct stream *stream, struct bt_node *command)
{
    struct bt_outcome outcome = {.started = bt_now()};
    bool is_copy = command->work == &bt_cpu_copy.base;
    if (is_copy) {
        uint64_t half = command->units / 2;
        outcome.status = run_until(stream, command, half - half % bt_cpu_copy.grain);
    }
    if (is_copy && outcome.status == CL_COMPLETE)
        outcome.status = upset_copy(stream);
    if (outcome.status == CL_COMPLETE)
        outcome.status = run_until(stream, command, command->units);

    uint64_t (*next_stage)(void *) =
        BT_CONTAINER_OF(command->work, struct bt_pool_work, base)->next_stage;
    for (uint64_t units;
         outcome.status == CL_COMPLETE && next_stage && (units = next_stage(command->payload));) {
        stream->done = 0;
        outcome.status = run_until(stream, command, units);
    }

    outcome.done = stream->done;
    outcome.ended = bt_now();
    test_device_controls.copied_bytes += is_copy ? outcome.done : 0;
    return outcome;
}

static void run_commands(void *executor)
{
    for (struct stream *stream = lock_stream(executor);;) {
        while (stream->begun == stream->submitted || stream->is_halted)
            pthread_cond_wait(&stream->changed, &stream->lock);
        struct slot *slot = &stream->slots[stream->begun++ % WINDOW];
        test_device_controls.queued_commands--;
        stream->stop = 0;
        stream->done = 0;
        bt_report_start(slot->command);
        pthread_mutex_unlock(&stream->lock);

        slot->outcome = run(stream, slot->command);

        pthread_mutex_lock(&stream->lock);
        stream->is_halted = slot->outcome.status != CL_COMPLETE;
        stream->ended++;
        pthread_cond_broadcast(&stream->changed);
    }
}

static void report_ends(void *executor)
{
    for (;;) {
        struct stream *stream = lock_stream(executor);
        while (stream->reported == stream->ended)
            pthread_cond_wait(&stream->changed, &stream->lock);
        struct slot slot = stream->slots[stream->reported++ % WINDOW];
        pthread_mutex_unlock(&stream->lock);
        bt_report_end(slot.command, slot.outcome);
    }
}

/* ---- The graph's side ---- */

static cl_int prepare(struct bt_executor *executor)
{
    struct stream *stream = lock_stream(executor);
    stream->has_runner =
        stream->has_runner || bt_thread_start(BT_THREAD_PREFIX "stream", 0, run_commands, executor);
    stream->has_reporter = stream->has_reporter ||
                           bt_thread_start(BT_THREAD_PREFIX "reporter", 0, report_ends, executor);
    bool is_ready = stream->has_runner && stream->has_reporter;
    pthread_mutex_unlock(&stream->lock);
    return is_ready ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static void submit(struct bt_node *command, BT_UNUSED void *local)
{
    struct stream *stream = lock_stream(command->executor);
    assert(stream->submitted - stream->reported < WINDOW);
    stream->slots[stream->submitted++ % WINDOW].command = command;
    test_device_controls.queued_commands++;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
}

static bool is_running(const struct stream *stream, const struct bt_node *command)
{
    return stream->ended < stream->begun &&
           stream->slots[stream->ended % WINDOW].command == command;
}

static void interrupt(struct bt_node *command, BT_UNUSED struct bt_worklist *worklist)
{
    struct stream *stream = lock_stream(command->executor);
    if (is_running(stream, command))
        stream->stop = CL_CANCELLED_EXT;
    pthread_mutex_unlock(&stream->lock);
}

static uint64_t progress(struct bt_node *command)
{
    struct stream *stream = lock_stream(command->executor);
    uint64_t done = is_running(stream, command) ? stream->done : 0;
    pthread_mutex_unlock(&stream->lock);
    return done;
}

static void recall(struct bt_executor *executor)
{
    struct stream *stream = lock_stream(executor);
    test_device_controls.queued_commands -= (int)(stream->submitted - stream->begun);
    stream->submitted = stream->begun;
    stream->is_halted = false;
    pthread_mutex_unlock(&stream->lock);
}

struct bt_executor *open_stream(unsigned index)
{
    static const struct bt_executor_ops ops = {.prepare = prepare,
                                               .submit = submit,
                                               .interrupt = interrupt,
                                               .progress = progress,
                                               .recall = recall};
    struct stream *stream = &streams[index];
    *stream = (struct stream){.executor.ops = &ops,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    bt_executor_keep_order(&stream->executor, &stream->pipeline, WINDOW);
    return &stream->executor;
}
