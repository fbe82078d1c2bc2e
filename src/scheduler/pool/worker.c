#include "scheduler/pool/worker.h"

#include "os/cpu.h"
#include "os/floating_point.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/preemption.h"
#include "scheduler/pool/search.h"
#include "scheduler/pool/watchdog.h"

#include <stdlib.h>

enum {
    /* Chunks are sized by time, from the speed of the one before. Since cheap units may be followed
     * by costly ones, a chunk holds more than a few only where it would otherwise be very short. */
    CHUNK = 25 * BT_MICROSECOND,
    SHORTEST_CHUNK = 5 * BT_MICROSECOND,
    FEW_GRAINS = 16,
    CHUNK_GROWTH = 16,

    BATCHING_BACKLOG = 100 * BT_MICROSECOND, /* with a longer one, a worker is not BATCHING */

    BACK_OFF = 3 * BT_MICROSECOND,
    WORTHWHILE_BATCH = 6,
    BACK_OFF_PAUSE = 100,

    MIN_SPIN_BUDGET = 3 * BT_MICROSECOND,
    MAX_SPIN_BUDGET = 100 * BT_MICROSECOND,
};

/* ---- Asking for help ---- */

static bool can_batch(const struct bt_worker *worker, const struct bt_run_queue *run_queue)
{
    uint64_t command_time = worker->own.command_time;
    return command_time < BT_BATCHING_COMMAND &&
           command_time * BT_LOAD_RELAXED(&run_queue->backlog) < BATCHING_BACKLOG;
}

static bool has_surplus(const struct bt_worker *worker)
{
    for (const struct bt_run_queue *run_queue = worker->run_queues; run_queue;
         run_queue = run_queue->next)
        if (bt_run_queue_waiting(run_queue) != BT_NO_PRIORITY ||
            run_queue->offered_priority != BT_NO_PRIORITY)
            return true;
    return false;
}

/* Keeps invariant (11) before a chunk, which may never return. */
static void arrange_help(const struct bt_execution *execution)
{
    struct bt_worker *worker = execution->worker;
    unsigned before = worker->state;
    bool batching =
        can_batch(worker, execution->run_queue) && (before == BT_BATCHING || bt_watchdog_start());
    unsigned after = batching ? BT_BATCHING : BT_WORKING;
    if (after != before)
        worker->state = after;
    if (after != before && batching)
        bt_watchdog_alert();
    if (after != before || (!batching && has_surplus(worker)))
        bt_pool_wake_helpers(worker);
    if (!batching && bt_run_queue_waiting(execution->run_queue) != BT_NO_PRIORITY)
        bt_watchdog_expect_turns();
}

/* What the whole command would take on this worker alone, going by the units done so far. */
static uint64_t estimate(const struct bt_execution *execution)
{
    uint64_t elapsed = execution->now - execution->began;
    if (elapsed >= BT_MAX_COMMAND_TIME || execution->done == execution->node->units ||
        !execution->done)
        return BT_MIN(elapsed, BT_MAX_COMMAND_TIME);
    double whole = (double)elapsed / (double)execution->done * (double)execution->node->units;
    return (uint64_t)BT_MIN(whole, (double)BT_MAX_COMMAND_TIME);
}

/* ---- Running ---- */

/* A raise may have been lost to the stop, so the next chunk begins with one. */
static void end_chunk_of_stopped(const struct bt_execution *execution)
{
    execution->thread->poll.word = BT_POLL_RAISED;
    if (execution->node->fault)
        bt_interrupt_threads(execution->node);
}

static void run_chunk(struct bt_execution *execution, struct bt_chunk *chunk)
{
    struct bt_node *node = execution->node;
    struct bt_pool_thread *thread = execution->thread;
    chunk->scratch = &thread->scratch;
    chunk->poll = &thread->poll;
    chunk->worker = execution->run_queue - execution->run_queue->group->run_queues;
    chunk->worker_count = execution->run_queue->group->size;
    assert(execution->worker->state >= BT_WORKING); /* (11): nobody counts on its searching */
    uint64_t done = bt_node_run(node, chunk);       /* in which `execution` may change */
    execution->done += done;
    if (bt_pool_work(node)->runs_host_code)
        bt_reset_floating_point();
    if (node->stop)
        end_chunk_of_stopped(execution);
    if (execution->worker)
        bt_note_time(execution);
}

/* In grains, after `last` of them took `elapsed`, with `left` to go. */
static uint64_t next_chunk_size(uint64_t last, uint64_t elapsed, uint64_t left)
{
    double per_nanosecond = (double)last / (double)BT_MAX(elapsed, 1);
    uint64_t shortest = (uint64_t)(per_nanosecond * SHORTEST_CHUNK);
    uint64_t timed = (uint64_t)(per_nanosecond * CHUNK);
    /* Half is left for thieves, so that the workers finish together. */
    uint64_t size = BT_MAX(shortest, BT_MIN(BT_MIN(timed, FEW_GRAINS), left / 2));
    return BT_MAX(1, BT_MIN(size, last * CHUNK_GROWTH));
}

static void open_range(struct bt_execution *execution, struct bt_unit_range range)
{
    bt_run_queue_open(execution->run_queue, range);
    execution->has_range = true;
    unsigned lower = (1U << range.node->queue->priority) - 1;
    if (BT_LOAD_RELAXED(&bt_pool.priorities) & lower)
        bt_pool_raise_polls(execution->run_queue->group, execution->worker, BT_POLL_RAISED);
}

/* Runs a range while others may split it. Returns true if it gave way to `better`. */
static bool run_in_chunks(struct bt_execution *execution, struct bt_unit_range range,
                          struct bt_unit_range *better)
{
    struct bt_node *node = execution->node;
    uint64_t grain = bt_grain(node), grains = 1, left;
    uint64_t turn_ends = bt_search_turn_end(execution->run_queue, execution->now);
    struct bt_chunk chunk;
    bool gives_way = false;

    open_range(execution, range);
    while (!gives_way && bt_run_queue_claim(execution->run_queue, grains * grain, execution->done,
                                            &chunk, &left)) {
        uint64_t chunk_began = execution->now;
        arrange_help(execution);
        run_chunk(execution, &chunk);
        if (node->stop || !left || !execution->has_range)
            break;
        struct bt_worker *worker = execution->worker;
        grains = next_chunk_size(grains, execution->now - chunk_began, left / grain);
        if (execution->now - execution->began > SHORTEST_CHUNK)
            worker->own.command_time = BT_MAX(worker->own.command_time, estimate(execution));
        gives_way = bt_can_leave_range(worker) &&
                    bt_search_better(worker, node, execution->now, &turn_ends, better);
    }
    if (!execution->has_range)
        return false;
    struct bt_unit_range rest = bt_run_queue_close(execution->run_queue);
    if (gives_way && rest.first < rest.end)
        bt_leave_for_later(execution, rest);
    return gives_way;
}

/* Only a command of one chunk can be a recipient: two workers must not add to it at once. */
static void release_last(struct bt_worker *worker, struct bt_node *recipient)
{
    struct bt_node *last = worker->own.last;
    if (!last)
        return;
    worker->own.last = NULL;
    bool transfers =
        recipient && recipient->owner == last->owner && recipient->units <= bt_grain(recipient);
    last->owner->release_resources(last, transfers ? recipient : NULL);
    bt_node_release(last);
}

/* Uses up the worker's reference. `may_go_on` lets it keep a successor for itself. */
static void leave(const struct bt_execution *execution, bool may_go_on)
{
    struct bt_worker *worker = execution->worker;
    struct bt_node *node = execution->node;
    bool postpones =
        worker && BT_LOAD_RELAXED(&worker->state) == BT_BATCHING && node->owner->release_resources;
    struct bt_worklist worklist = {.ops = node->executor->ops,
                                   .local = may_go_on ? worker : NULL,
                                   .postponable = postpones ? node : NULL};
    if (bt_observer)
        bt_observer->ran(node, execution->began, execution->done);
    bt_node_leave(node, execution->done, execution->now, &worklist);
    bt_worklist_run(&worklist);
    if (postpones && !worklist.postponable)
        worker->own.last = node;
    else
        bt_node_release(node);
}

static void note_priority(enum bt_priority priority)
{
    if (!(BT_LOAD_RELAXED(&bt_pool.priorities) >> priority & 1))
        bt_pool.priorities |= 1U << priority;
}

/* Uses up `*range`. Returns true if it has put the next one there. The thread may come out with
 * another worker, or none. */
static bool run(struct bt_pool_thread *self, struct bt_unit_range *range)
{
    if (bt_is_suspension(*range)) {
        release_last(self->worker, NULL);
        bt_resume(self, *range);
        return false;
    }
    struct bt_worker *worker = self->worker;
    struct bt_node *node = range->node;
    struct bt_worker_group *group = bt_group_of(node->executor);
    struct bt_execution execution = {.thread = self,
                                     .worker = worker,
                                     .run_queue = bt_run_queue_of(worker, group),
                                     .node = node};
    self->execution = &execution;
    if (!group->is_whole && !self->is_pinned)
        bt_bind_to_worker(self, true);
    note_priority(node->queue->priority);
    worker->own.last_group_was_whole = group->is_whole;
    worker->own.may_spin = node->queue->may_spin;

    /* First, so that whoever sees the command running does not count on this worker. */
    bool is_one_chunk = node->units <= bt_grain(node);
    if (is_one_chunk)
        arrange_help(&execution);

    /* The clock is a large part of a tiny command, and the last reading serves to size chunks. */
    if (node->timed || bt_observer)
        bt_note_time(&execution);
    execution.began = execution.now = BT_LOAD_RELAXED(&worker->seen);
    if (!bt_node_enter(node, execution.now)) {
        bt_node_release(node);
        return false;
    }

    bt_sched_queue_look_ahead(node);
    release_last(worker, node);
    worker->own.batch++;

    bool has_next = false;
    if (is_one_chunk)
        run_chunk(&execution, &(struct bt_chunk){.count = node->units});
    else
        has_next = run_in_chunks(&execution, *range, range);
    if ((worker = execution.worker))
        worker->own.command_time = BT_MAX(estimate(&execution), worker->own.command_time * 3 / 4);

    leave(&execution, !has_next);
    return has_next;
}

/* ---- Resting ---- */

/* A worker that runs each command the moment it is enqueued takes cache lines from the enqueuing
 * thread one by one, and slows it severalfold. So one that has caught up with a stream lets a batch
 * gather. If none does, someone is waiting for each command, and it does not try again for long. */
static void back_off(struct bt_worker *worker)
{
    struct bt_worker_own *own = &worker->own;
    if (own->backed_off && own->batch < WORTHWHILE_BATCH)
        own->eager_for = BACK_OFF_PAUSE;
    own->batch = 0;
    own->backed_off = !own->eager_for && own->may_spin && worker->state == BT_BATCHING;
    own->eager_for -= own->eager_for > 0;
    for (uint64_t until = own->backed_off ? bt_deadline_in(BACK_OFF) : 0;
         until && bt_now() < until;)
        bt_relax();
}

static bool spin_for_work(struct bt_worker *worker, struct bt_unit_range *found)
{
    release_last(worker, NULL);
    back_off(worker);
    if (worker->state != BT_BATCHING)
        worker->state = BT_SEARCHING;
    uint64_t now = bt_now(), until = now + worker->own.spin_budget;
    while (worker->own.may_spin && now < until) {
        if (bt_pool_has_free_cpu())
            bt_relax();
        else
            sched_yield(); /* the thread that will bring more work may need this very CPU */
        BT_STORE_RELAXED(&worker->seen, now = bt_now());
        if (bt_search(worker, now, found))
            return true;
    }
    return false;
}

static void sleep_until_woken(struct bt_pool_thread *self)
{
    struct bt_worker *worker = self->worker;
    bt_scratch_trim(&self->scratch);
    if (self->is_pinned && worker->own.last_group_was_whole)
        bt_bind_to_worker(self, false);
    uint64_t began = bt_now();
    assert(!worker->own.next && !worker->own.last); /* (11) */
    worker->state = BT_ASLEEP;
    if (bt_search_sees_work(worker))
        worker->state = BT_SEARCHING;
    while (worker->state == BT_ASLEEP)
        bt_futex_wait(&worker->state, BT_ASLEEP, BT_NEVER);

    /* Spinning is worth it if it would have saved this sleep, or nearly. */
    uint64_t now = bt_now();
    bool was_brief = now - began < 2 * MAX_SPIN_BUDGET;
    worker->own.spin_budget = was_brief ? MAX_SPIN_BUDGET : MIN_SPIN_BUDGET;
    if (!was_brief)
        worker->own.command_time = BT_MAX_COMMAND_TIME;
    BT_STORE_RELAXED(&worker->seen, now);
}

/* Until the thread has no worker. */
static void work(struct bt_pool_thread *self, struct bt_unit_range range)
{
    bt_bind_to_worker(self, false);
    for (bool has_range = range.node; self->worker;) {
        struct bt_worker *worker = self->worker;
        if (has_range || bt_search(worker, BT_LOAD_RELAXED(&worker->seen), &range) ||
            spin_for_work(worker, &range))
            has_range = run(self, &range);
        else
            sleep_until_woken(self);
    }
}

void bt_worker_main(struct bt_pool_thread *self)
{
    bt_init_poll(&self->poll);
    self->worker->own.command_time = BT_MAX_COMMAND_TIME;
    for (;; bt_sleep_as_spare(self)) {
        BT_STORE_RELAXED(&self->worker->seen, bt_now());
        work(self, self->first_work);
    }
}
