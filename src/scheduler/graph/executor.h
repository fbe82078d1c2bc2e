/* An executor runs commands for the graph, and answers through report.h. The thread pool is one. It
 * lasts as long as the process. A command without units never reaches it.
 *
 * A plain executor is handed a command when nothing blocks it any more. It calls bt_report_start(),
 * and unless that fails, runs the command and calls bt_report_end().
 *
 * An executor that keeps order, such as a GPU's stream, says so with bt_executor_keep_order(). It
 * is handed a command as soon as all that blocks it has been handed to the same executor. In return
 * it promises:
 *
 * (a) It runs commands one at a time, in the order in which it got them, and reports their starts
 *     and ends in that order. It may report a start late, but before the end. It may also report
 *     one early, once all before it have completed or are sure to, and from then on the command
 * counts as begun. If one of those has a fault after all, so has it. (b) After a command that does
 * not complete, it begins no other until `recall` has been called. (c) When `recall` returns, it
 * has reported the start of every command that has begun. It has forgotten the others, which have
 * touched no memory and will not.
 *
 * The graph does the rest: see pipeline.h. After a `recall` it hands over nothing until the end of
 * every command that had begun has been reported.
 */
#pragma once

#include "scheduler/graph/node.h"

struct bt_pipeline;
struct bt_waiting;

/* What a thread waits for, without a deadline. */
struct bt_wait_target {
    struct bt_sched_queue *queue;

    /* A command of the queue that the wait cannot end without, retained; or NULL. */
    struct bt_node *(*next)(const struct bt_wait_target *target);
    void *subject;
};

/* Any thread may call these. None of them waits for a command. */
struct bt_executor_ops {
    /* Optional. Makes sure that commands will run: for each new queue, and again after a fork. */
    cl_int (*prepare)(struct bt_executor *executor);

    /* Takes a command. It cannot fail, and may report a start but not an end. `local` is NULL,
     * except in a worklist of the executor's own. With an executor that keeps order, this and
     * `recall` are called under one lock, which bt_report_end() takes too. */
    void (*submit)(struct bt_node *command, void *local);

    /* Asks a command that has started to stop soon. The call may come twice, or after the end has
     * been reported. `worklist` is for an executor that claims ends by itself. */
    void (*interrupt)(struct bt_node *command, struct bt_worklist *worklist);

    /* Optional. The units done by a command that has started. This call too may come late. */
    uint64_t (*progress)(struct bt_node *command);

    /* Only if it keeps order: see (c). */
    void (*recall)(struct bt_executor *executor);

    /* The rest are optional hints that a thread is about to wait. */

    /* Starts whatever it has put off. clFlush calls this too. */
    void (*flush)(struct bt_executor *executor);

    /* In place of flushing and spinning: the thread watches the device itself, and reports ends. It
     * may sleep in between. Returns false if it is to sleep for the rest. */
    bool (*watch)(struct bt_executor *executor, const struct bt_waiting *waiting, void *subject,
                  uint64_t deadline);

    /* Whether the thread may spin without taking a CPU from the executor. Absent, it may. */
    bool (*has_free_cpu)(struct bt_executor *executor);

    /* Whether the queue may well be empty within a microsecond or two. */
    bool (*is_about_to_drain)(struct bt_sched_queue *queue);

    /* Offers the thread for running the commands that it waits for. */
    void (*run_on_caller)(const struct bt_wait_target *target);
};

/* Starts as {ops}. */
struct bt_executor {
    const struct bt_executor_ops *ops;
    struct bt_pipeline *pipeline; /* NULL unless it keeps order */
};

static inline cl_int bt_executor_prepare(struct bt_executor *executor)
{
    return executor->ops->prepare ? executor->ops->prepare(executor) : CL_SUCCESS;
}

static inline void bt_executor_flush(struct bt_executor *executor)
{
    if (executor->ops->flush)
        executor->ops->flush(executor);
}
