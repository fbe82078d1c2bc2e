/* A worker has a run queue in each of its groups, for the group's work that waits at that worker.
 *
 * (10) Every unit of an unblocked command that is not over lies in exactly one place: a task, the
 *      open range of a run queue, or a chunk that a worker has claimed. Any member of the group
 *      may take a task, or the upper half of a range.
 */
#pragma once

#include "scheduler/graph/queue.h"
#include "scheduler/pool/task.h"

enum { BT_TURNS = 64, BT_NO_PRIORITY = -1 };

/* The tasks of one priority. Queues take turns, each with the line that its number picks. */
struct bt_round_robin {
    uint64_t occupied; /* a bit for each line */
    unsigned turn;
    struct bt_fifo lines[BT_TURNS];
};

struct bt_run_queue {
    /* Immutable. */
    struct bt_worker *worker;
    struct bt_worker_group *group;
    struct bt_run_queue *next;  /* of the same worker */
    const uint16_t *neighbours; /* all the group's run queues: this one, then the nearest first */

    /* What other threads look at. Claiming a chunk does not write here. */
    _Alignas(BT_CACHE_LINE) _Atomic(struct bt_chain *) inbox[BT_PRIORITIES]; /* newest first */
    atomic_uint queued;                 /* a bit for each priority whose round robin is not empty */
    atomic_int offered_priority;        /* of the range, while it has units left */
    _Atomic(struct bt_node *) offering; /* the range's node, then: only to be compared */

    _Alignas(BT_CACHE_LINE) struct bt_lock lock; /* guards the writing of everything below */
    atomic_uint backlog;                         /* tasks in the round robins */
    struct bt_unit_range range;
    uint64_t range_done; /* units that the worker has finished since opening it */
    struct bt_round_robin round_robins[BT_PRIORITIES];
};

struct bt_worker_group {
    struct bt_executor executor;
    struct bt_worker_group *next;
    bool is_whole;
    unsigned size;
    atomic_uint guests_last; /* like `last_run_queue`, for commands of other executors' queues */
    struct bt_run_queue run_queues[];
};

static inline struct bt_worker_group *bt_group_of(struct bt_executor *executor)
{
    return BT_CONTAINER_OF(executor, struct bt_worker_group, executor);
}

/* Empties a run queue, whatever state it was in. */
void bt_run_queue_clear(struct bt_run_queue *run_queue);

/* Takes no lock. */
void bt_run_queue_push(struct bt_run_queue *run_queue, struct bt_task *task);

/* The highest priority of a waiting task, or BT_NO_PRIORITY. */
static inline int bt_run_queue_waiting(const struct bt_run_queue *run_queue)
{
    /* Tasks on their way from an inbox to a round robin show in `queued` before they leave. */
    for (int priority = BT_PRIORITIES - 1; priority >= 0; priority--)
        if (run_queue->inbox[priority] || run_queue->queued >> priority & 1)
            return priority;
    return BT_NO_PRIORITY;
}

/* These take work of a priority, from a command that has fewer than `max_runners` workers. */
bool bt_run_queue_take_task(struct bt_run_queue *run_queue, int priority, unsigned max_runners,
                            struct bt_unit_range *taken);
bool bt_run_queue_split_range(struct bt_run_queue *run_queue, int priority, unsigned max_runners,
                              struct bt_unit_range *taken);

/* Takes a command's own task, if that is among the first of its queue's that wait here. */
bool bt_run_queue_withdraw(struct bt_run_queue *run_queue, struct bt_node *command);

/* The run queue's own worker opens a range, claims chunks from it, and closes it to get the rest
 * back. `done` counts the units that it has finished since opening. */
void bt_run_queue_open(struct bt_run_queue *run_queue, struct bt_unit_range range);
bool bt_run_queue_claim(struct bt_run_queue *run_queue, uint64_t max_units, uint64_t done,
                        struct bt_chunk *chunk, uint64_t *left);
struct bt_unit_range bt_run_queue_close(struct bt_run_queue *run_queue);

/* The units that the run queue's worker has finished and not yet told the node of. */
uint64_t bt_run_queue_progress(struct bt_run_queue *run_queue, const struct bt_node *node);
