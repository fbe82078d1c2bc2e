/* A thread's time in one command, from entering to leaving. */
#pragma once

#include "scheduler/pool/threads.h"

#include <stdlib.h>

struct bt_execution {
    struct bt_pool_thread *thread;
    struct bt_node *node;

    /* A pre-emption may change the first two. Both become NULL if the command stops meanwhile. */
    struct bt_worker *worker;
    struct bt_run_queue *run_queue;
    uint64_t began, now, done;
    bool has_range; /* open in the run queue */
};

static inline void bt_note_time(struct bt_execution *execution)
{
    execution->now = bt_now();
    BT_STORE_RELAXED(&execution->worker->seen, execution->now);
}

/* A worker needs this before it takes other work. */
static inline bool bt_can_leave_range(struct bt_worker *worker)
{
    return worker->own.spare || (worker->own.spare = malloc(sizeof *worker->own.spare));
}

static inline void bt_leave_for_later(struct bt_execution *execution, struct bt_unit_range rest)
{
    struct bt_partial_task *partial = execution->worker->own.spare;
    execution->worker->own.spare = NULL;
    *partial = (struct bt_partial_task){{.node = rest.node}, rest.first, rest.end};
    bt_node_retain(rest.node);
    bt_run_queue_push(execution->run_queue, &partial->task);
}
