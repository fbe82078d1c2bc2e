/* A CUDA stream as an executor that keeps order. docs/internals/gpu.md explains it.
 *
 * A command has a *slot*, and goes to the driver in steps. It is *sure* once it is bound to
 * complete, barring a fault: it is no long launch, and all its steps have been issued.
 *
 * (1) A command begins only when all before it have completed or are sure. Any other that has been
 *     issued stands behind a gate.
 * (2) A gate that the host withdraws before the GPU arrives at it stays shut, and halts all that
 *     has been issued. The stream then drains, and what had begun is issued again.
 * (3) All behind a launch is withdrawn before that is told to stop.
 * (4) A launch, an alarm or a timed event behind a long launch blocks one of the driver's few
 *     connections to the GPU. Only a stream that holds one has these there.
 */
#pragma once

#include "devices/cuda/work.h"
#include "scheduler/graph/pipeline.h"

enum {
    BT_GPU_WINDOW = 64,   /* commands */
    BT_GPU_FLIGHTS = 128, /* steps */
    BT_GPU_BATCH_SIZES = 3,
};
_Static_assert(2 * BT_GPU_FLIGHTS <= BT_GPU_TICKETS, "a step may take two tickets");

struct bt_gpu_slot {
    struct bt_node *command;
    uint64_t issued, done; /* units */
    uint64_t ticket, gate; /* the latter is 0 without one */
    unsigned flights;
    cl_int failure;
    bool is_sure, may_stop; /* the second, once a step of it has been a long launch */
    bool is_solitary, is_interrupted, measures_bus;
    uint64_t duration;       /* as the host saw it */
    uint64_t started, ended; /* from the GPU's clock, if the command is timed */
};

/* A step that the driver has. */
struct bt_gpu_flight {
    struct bt_gpu_slot *slot; /* NULL once it has been withdrawn */
    uint64_t count, delay, duration, issued_at;
    uint32_t blocks, resident_blocks;
    uint64_t report; /* its ticket, if it is to tell the mailbox of its end; otherwise 0 */
    bool is_long, is_timed;
    bt_cu_event event;      /* behind it; NULL if a later one's has to do */
    bt_cu_event alarm;      /* optional, and also behind it: one that wakes a thread */
    bt_cu_event timed_from; /* before it, if it is timed and does not report */
};

/* A chain of launches that goes to the driver in one call. */
struct bt_gpu_batch {
    bt_cu_graph graph;
    bt_cu_graph_exec exec;
    unsigned unloads; /* the GPU's count when it was last used */
    bt_cu_node nodes[BT_GPU_WINDOW / 2];
};

enum bt_runner_state { BT_RUNNER_AWAKE, BT_RUNNER_NAPS, BT_RUNNER_SLEEPS };

struct bt_gpu_stream {
    _Alignas(BT_CACHE_LINE) struct bt_executor executor;
    struct bt_pipeline pipeline;
    enum bt_priority priority;
    atomic_uint queues;
    atomic_bool is_prepared; /* under the GPU's lock for starting */
    struct bt_gpu_channel channel;

    atomic_uint runner;            /* an enum bt_runner_state, and its futex */
    _Atomic uint64_t expected_end; /* of what is in flight */
    _Atomic uint64_t head_since;   /* when its oldest command became that */

    struct bt_lock lock; /* guards everything below. It comes after the pipeline's. */

    /* A ring, in which reported <= begun <= submitted. None before `issuing` has more to issue. */
    struct bt_gpu_slot slots[BT_GPU_WINDOW];
    uint64_t reported, begun, issuing, submitted;

    /* A ring, in which landed <= launched. The runner may be waiting for the event of `awaited`. */
    struct bt_gpu_flight flights[BT_GPU_FLIGHTS];
    uint64_t landed, launched;
    _Atomic uint64_t awaited;
    uint64_t delay; /* the sum of theirs */
    unsigned long_flights, unmarked_flights;

    uint64_t ticket;               /* the latest */
    uint64_t passed_gate;          /* the latest that is known to have been open */
    bool is_draining;              /* (2) */
    bool holds_connection;         /* (4) */
    bool is_halted;                /* from the report of a failure until the recall */
    bool is_reporting;             /* a thread is, without the lock */
    bool is_copying;               /* likewise, in a transfer of the host's */
    uint64_t issued_at, landed_at; /* when a step last was */
    uint64_t seen_busy_at;         /* when the oldest flight last was */
    uint64_t held_since;           /* for an exclusive job; or 0 */
    uint64_t timer_offset;         /* from the GPU's timer to the host's clock */
    uint64_t last_time;            /* of the last timed step's end */

    /* Made as they are needed: for each place in the ring, one of each set of flags, and a start.
     */
    bt_cu_event events[BT_GPU_FLIGHTS][5];
    struct bt_gpu_batch batches[BT_GPU_BATCH_SIZES];
};

#define BT_NO_FLIGHT UINT64_MAX

static inline struct bt_gpu_stream *bt_stream_of(struct bt_executor *executor)
{
    return BT_CONTAINER_OF(executor, struct bt_gpu_stream, executor);
}

static inline bool bt_stream_is_busy(const struct bt_gpu_stream *stream)
{
    return stream->channel.gpu->busy_streams >> stream->channel.index & 1;
}

static inline struct bt_gpu_slot *bt_slot_at(struct bt_gpu_stream *stream, uint64_t index)
{
    return &stream->slots[index % BT_GPU_WINDOW];
}

static inline struct bt_gpu_flight *bt_flight_at(struct bt_gpu_stream *stream, uint64_t index)
{
    return &stream->flights[index % BT_GPU_FLIGHTS];
}

static inline const struct bt_gpu_work *bt_work_of(const struct bt_gpu_slot *slot)
{
    return BT_CONTAINER_OF(slot->command->work, struct bt_gpu_work, base);
}

/* Whether it will complete, if it has begun. */
static inline bool bt_is_settled_to_complete(const struct bt_gpu_slot *slot)
{
    return !slot->failure && (slot->is_sure || slot->done == slot->command->units);
}

/* Whether a gate or a launch has halted the stream. */
static inline bool bt_has_halted(const struct bt_gpu_stream *stream, uint64_t ticket)
{
    return ticket && stream->channel.mailbox->halted[ticket % BT_GPU_TICKETS] == ticket;
}

/* These need the lock. */

/* (1): whether the command at `index` has begun, or may. */
bool bt_stream_may_begin(struct bt_gpu_stream *stream, uint64_t index);

/* Reports the start of those that may begin and have been issued, or have failed to be. */
void bt_stream_begin(struct bt_gpu_stream *stream);

/* Takes back the steps of all commands that the GPU has not begun. */
void bt_stream_withdraw(struct bt_gpu_stream *stream);

/* (4): whether such a thing may be issued now. The stream holds what that takes until its long
 * flights have landed. */
bool bt_stream_may_block(struct bt_gpu_stream *stream);

/* Tells the GPU's other threads whether the stream has work. */
void bt_stream_publish(struct bt_gpu_stream *stream);
