/* The workers as a whole: who is given work, and who is woken for it.
 * (11) No work waits while a member of its group sleeps, unless someone is responsible for it. A
 *      SEARCHING worker is for all its groups' work, until it takes some and wakes helpers for the
 *      rest. A BATCHING worker is for its own run queues, and the watchdog if that one gets stuck.
 * (12) Whoever adds work reads the workers' states afterwards, and whoever changes a state looks
 *      for work afterwards, all in sequentially consistent order. So one sees the other.
 */
#pragma once

#include "scheduler/graph/blocking.h"
#include "scheduler/pool/processor.h"
#include "scheduler/pool/run_queue.h"
#include "scheduler/pool/scratch.h"

enum bt_worker_state {
    BT_UNSTARTED,
    BT_ASLEEP,
    BT_SEARCHING,
    BT_WORKING,
    BT_BATCHING, /* in a run of commands too short to be worth calling for help */
};

struct bt_pool_thread;

/* A worker is BATCHING while its commands are shorter than the first. The second is 8 of those
 * away. */
enum { BT_BATCHING_COMMAND = 16 * BT_MICROSECOND, BT_MAX_COMMAND_TIME = 8 * BT_BATCHING_COMMAND };

struct bt_worker {
    /* Immutable, but that a new group puts a run queue in front. */
    struct bt_processor processor;
    unsigned index;
    _Atomic(struct bt_run_queue *) run_queues;

    _Alignas(BT_CACHE_LINE) atomic_uint state; /* a futex, holding an enum bt_worker_state */
    _Atomic(struct bt_pool_thread *) thread;   /* NULL until it has started */

    /* When it last came up from a chunk or looked for work. */
    _Alignas(BT_CACHE_LINE) _Atomic uint64_t seen;

    /* The rest belongs to whichever thread has the worker. */
    struct bt_worker_own {
        struct bt_task *next; /* a successor to go straight on to */
        struct bt_node
            *last; /* an ended command, retained, that has yet to release its resources */
        struct bt_partial_task
            *spare; /* for leaving a range; without one it cannot be pre-empted */
        struct bt_run_queue *first_among_equals; /* in its next scan */
        uint64_t scan_due;     /* when to look at other workers' run queues again */
        uint64_t command_time; /* what a command has lately taken */
        uint64_t spin_budget;  /* how long to spin before sleeping */
        unsigned batch;        /* commands run since it last found nothing to do */
        unsigned eager_for;    /* how many more times to look for work without backing off */
        bool backed_off, may_spin, last_group_was_whole;
    } own;
};

/* A thread that serves as a worker: see threads.h. */
struct bt_pool_thread {
    _Alignas(BT_CACHE_LINE) struct bt_poll poll;

    /* The rest belongs to the thread; or while it sleeps, to whoever has taken it from its list. */
    _Alignas(BT_CACHE_LINE) struct bt_worker *worker; /* NULL if it has none */
    struct bt_execution *execution;                   /* of the chunk that it is in */
    struct bt_scratch scratch;
    const struct bt_processor *bound_like; /* that it was last bound for */
    bool is_pinned;

    struct bt_latch woken;
    struct bt_unit_range first_work; /* that comes with a worker, to a spare thread */
    struct bt_pool_thread *next;     /* in its list */
    struct bt_node *suspended_in;
    uint64_t ticket;
};

/* What a poll may be raised to. An inline command's submitter may be about to run it. */
enum { BT_POLL_RAISED = 1, BT_POLL_RAISED_FOR_INLINE };

/* Makes a worker's thread look up from its chunk, or from its next one. */
static inline void bt_raise_poll(struct bt_worker *worker, int level)
{
    struct bt_pool_thread *thread = worker->thread;
    if (thread && !thread->poll.word)
        atomic_compare_exchange_strong(&thread->poll.word, &(int){0}, level);
}

/* Set once, by bt_worker_group_of_all(). */
extern struct bt_pool {
    struct bt_worker *workers;
    unsigned size;
    unsigned cpu_count;                               /* of all the workers' ranges */
    void (*thread_main)(struct bt_pool_thread *self); /* for one that has a worker */
    atomic_uint priorities;                           /* a bit for each that has run */
} bt_pool;

/* The `executor_state` of a queue that runs on the pool. All are hints. */
struct bt_queue_hints {
    atomic_uint last_run_queue; /* where in the group its work went last */

    /* For deferred_wake.c: whether inline commands are waited for as soon as they are ready. */
    _Atomic uint64_t handed_over;
    atomic_int prompt_waits;
    atomic_bool awaits_wait;
};

_Static_assert(sizeof(struct bt_queue_hints) <= BT_EXECUTOR_STATE_SIZE, "it must fit a queue");

static inline struct bt_queue_hints *bt_queue_hints(struct bt_sched_queue *queue)
{
    return (struct bt_queue_hints *)queue->executor_state;
}

/* Whether a thread that waits for this command of one of the pool's queues may run it. */
static inline bool bt_may_run_inline(const struct bt_node *node)
{
    return node->executor == node->queue->executor && node->work && node->units &&
           (node->may_run_inline || bt_pool_work(node)->may_run_inline) &&
           node->units <= bt_grain(node) && bt_group_of(node->executor)->is_whole;
}

static inline struct bt_run_queue *bt_neighbour(const struct bt_run_queue *run_queue, unsigned rank)
{
    return &run_queue->group->run_queues[run_queue->neighbours[rank]];
}

/* NULL if the worker is not in the group. */
static inline struct bt_run_queue *bt_run_queue_of(const struct bt_worker *worker,
                                                   const struct bt_worker_group *group)
{
    struct bt_run_queue *run_queue = worker->run_queues;
    while (run_queue && run_queue->group != group)
        run_queue = run_queue->next;
    return run_queue;
}

/* Where a thread that is no worker of its group should put a command. */
struct bt_run_queue *bt_pool_choose_run_queue(const struct bt_node *command);

/* Puts a task there, and wakes or interrupts a worker if need be. */
void bt_pool_hand_over(struct bt_run_queue *run_queue, struct bt_task *task);

/* Whether a worker would take the queue's next command without being woken or finishing a chunk. */
bool bt_pool_has_ready_worker(struct bt_sched_queue *queue);

/* Whether work of a higher priority than the queue's waits for its group. */
bool bt_pool_has_more_urgent(const struct bt_sched_queue *queue);

/* Wakes workers for whatever waits in the groups of `worker`, which is awake and not BATCHING. */
void bt_pool_wake_helpers(struct bt_worker *worker);

/* Has the group's other workers look up from their chunks. `level` is a BT_POLL_RAISED*. */
void bt_pool_raise_polls(const struct bt_worker_group *group, const struct bt_worker *except,
                         int level);

/* Returns false if the worker has no thread and cannot get one. */
bool bt_pool_wake(struct bt_worker *worker);

/* Whether there is a CPU that no awake worker needs. */
bool bt_pool_has_free_cpu(void);
