#include "scheduler/pool/executor.h"

#include "scheduler/pool/caller_runs.h"
#include "scheduler/pool/deferred_wake.h"
#include "scheduler/pool/threads.h"

/* One thread is enough for the group's work to be certain to run. */
static cl_int prepare(struct bt_executor *executor)
{
    struct bt_worker *first = bt_group_of(executor)->run_queues[0].worker;
    return first->state != BT_UNSTARTED || bt_pool_wake(first) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* `local` is the calling worker, if that is between commands. */
static void submit(struct bt_node *command, void *local)
{
    struct bt_worker *self = local;
    struct bt_task *task = &bt_pool_state(command)->task;
    task->node = command;

    struct bt_run_queue *run_queue =
        self ? bt_run_queue_of(self, bt_group_of(command->executor)) : NULL;
    if (run_queue && !self->own.next) {
        self->own.next = task;
    } else if (run_queue) {
        bt_run_queue_push(run_queue, task); /* it wakes helpers before it runs anything */
    } else {
        run_queue = bt_pool_choose_run_queue(command);
        if (BT_LOAD_RELAXED(&run_queue->worker->state) != BT_ASLEEP || !bt_defer_wake(task))
            bt_pool_hand_over(run_queue, task);
    }
}

/* Workers count in their own run queues, so that no cache line is written by all for each chunk.
 * Units move from there to the node, so reading in this order may miss some but counts none twice.
 */
static uint64_t progress(struct bt_node *command)
{
    struct bt_worker_group *group = bt_group_of(command->executor);
    uint64_t done = bt_pool_state(command)->done;
    for (unsigned i = 0; i < group->size; i++)
        done += bt_run_queue_progress(&group->run_queues[i], command);
    return done;
}

static void interrupt(struct bt_node *command, struct bt_worklist *worklist)
{
    bt_interrupt_threads(command);
    bt_node_end_if_idle(command, worklist);
}

static void flush(BT_UNUSED struct bt_executor *executor)
{
    bt_flush_deferred_wake();
}

static bool has_free_cpu(BT_UNUSED struct bt_executor *executor)
{
    return bt_pool_has_free_cpu();
}

static bool is_about_to_drain(struct bt_sched_queue *queue)
{
    bt_note_wait(queue);
    return !bt_wake_is_deferred() && bt_pool_has_ready_worker(queue);
}

const struct bt_executor_ops bt_pool_ops = {
    .prepare = prepare,
    .submit = submit,
    .interrupt = interrupt,
    .progress = progress,
    .flush = flush,
    .has_free_cpu = has_free_cpu,
    .is_about_to_drain = is_about_to_drain,
    .run_on_caller = bt_run_on_caller,
};
