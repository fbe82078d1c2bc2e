#include "scheduler/pool/preemption.h"

#include "os/cpu.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/search.h"
#include "scheduler/pool/watchdog.h"

/* For which an inline command is left to its submitter, who needs no other thread for it. */
enum { HEAD_START = 25 * BT_MICROSECOND };

void bt_resume(struct bt_pool_thread *self, struct bt_unit_range range)
{
    struct bt_pool_thread *suspended = bt_take_suspended_thread(range.first);
    bt_node_release(range.node);
    if (suspended) {
        bt_give_worker(self->worker, suspended);
        self->worker = NULL;
    }
}

/* Returns the units that it had yet to claim. */
static struct bt_unit_range step_aside(struct bt_execution *execution)
{
    struct bt_node *node = execution->node;
    struct bt_unit_range rest = {0};
    if (execution->has_range)
        rest = bt_run_queue_close(execution->run_queue);
    if (bt_observer)
        bt_observer->ran(node, execution->began, execution->done);
    bt_node_suspend(node, execution->done);
    execution->done = 0;
    return rest;
}

static void step_back_in(struct bt_execution *execution, struct bt_unit_range rest)
{
    struct bt_worker *worker = execution->worker = execution->thread->worker;
    struct bt_worker_group *group = bt_group_of(execution->node->executor);
    bt_pool_state(execution->node)->suspended--;
    execution->run_queue = worker ? bt_run_queue_of(worker, group) : NULL;
    execution->began = execution->now = bt_now();
    execution->has_range = worker && rest.first < rest.end;
    if (!worker)
        return;

    bt_bind_to_worker(execution->thread, !group->is_whole);
    BT_STORE_RELAXED(&worker->seen, execution->now);
    if (execution->has_range)
        bt_run_queue_open(execution->run_queue, rest);
    worker->state = BT_WORKING;
    bt_pool_wake_helpers(worker); /* (11) */
}

/* The caller is listed only once it has no more use for its worker, since it may be woken with
 * another at once. */
static void suspend(struct bt_execution *execution, struct bt_pool_thread *spare,
                    struct bt_unit_range better)
{
    struct bt_pool_thread *self = execution->thread;
    struct bt_worker *worker = execution->worker;
    struct bt_node *node = execution->node;
    struct bt_unit_range rest = step_aside(execution);
    worker->own.command_time = BT_MAX_COMMAND_TIME;
    self->worker = NULL;
    uint64_t ticket = bt_list_as_suspended(self, node);
    bt_leave_for_later(execution, (struct bt_unit_range){node, ticket, ticket});

    struct bt_pool_thread *next =
        bt_is_suspension(better) ? bt_take_suspended_thread(better.first) : NULL;
    if (next) {
        bt_node_release(better.node);
        bt_return_spare_thread(spare);
    } else {
        (next = spare)->first_work = better;
    }
    bt_give_worker(worker, next);

    if (node->stop) /* (18) */
        bt_interrupt_threads(node);
    bt_sleep_suspended(self);
    step_back_in(execution, rest);
}

static int await_rival(struct bt_execution *execution, int level)
{
    int own = (int)execution->node->queue->priority;
    uint64_t until = level == BT_POLL_RAISED_FOR_INLINE ? bt_deadline_in(HEAD_START) : 0;
    for (;; bt_relax()) {
        int rival = bt_search_rival(execution->worker, execution->node);
        if (rival < own || !until || bt_now() >= until || execution->node->stop)
            return rival;
    }
}

static void consider_giving_way(struct bt_execution *execution, int level)
{
    struct bt_worker *worker = execution->worker;
    int own = (int)execution->node->queue->priority, rival = await_rival(execution, level);
    if (rival < own)
        return;

    /* Only the watchdog can tell a chunk that its turn is over. */
    bt_watchdog_expect_turns();
    uint64_t now = bt_now(), turn_ends = execution->now + BT_LONG_TURN;
    if ((rival == own && now < turn_ends) || !bt_can_leave_range(worker))
        return;
    struct bt_pool_thread *spare = bt_take_spare_thread(rival);
    struct bt_unit_range better;
    worker->own.scan_due = 0;
    if (spare && bt_search_better(worker, execution->node, now, &turn_ends, &better))
        suspend(execution, spare, better);
    else if (spare)
        bt_return_spare_thread(spare);
}

void bt_give_way(struct bt_poll *poll)
{
    struct bt_execution *execution = BT_CONTAINER_OF(poll, struct bt_pool_thread, poll)->execution;
    int level = atomic_exchange(&poll->word, 0);
    if (!execution->node->stop)
        consider_giving_way(execution, level);
    if (execution->node->stop) /* (18) */
        poll->word = BT_POLL_STOPPED;
}
