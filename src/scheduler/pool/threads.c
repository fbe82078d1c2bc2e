#include "scheduler/pool/threads.h"

#include "os/fork.h"
#include "os/thread.h"
#include "util/cache_lines.h"

#include <string.h>

/* For each worker and level of priority, so that lower work cannot use up the threads of higher. */
enum { SUSPENSIONS = 32 };

/* Threads never end, so a stale pointer to one is harmless. */
static struct {
    struct bt_lock lock; /* guards the rest; no other is taken under it */
    struct bt_pool_thread *spares, *suspended;
    unsigned suspended_count;
    uint64_t last_ticket;
} lists;

BT_IN_FORKED_CHILD(forget_threads)
{
    memset(&lists, 0, sizeof lists);
}

static void sleep_until_taken(struct bt_pool_thread *self)
{
    bt_latch_sleep(&self->woken, BT_NEVER);
    self->woken.word = 0;
}

void bt_give_worker(struct bt_worker *worker, struct bt_pool_thread *to)
{
    to->worker = worker;
    to->poll.word = BT_POLL_RAISED; /* one that was meant for the worker may have gone astray */
    worker->thread = to;
    bt_latch_open(&to->woken);
}

void bt_bind_to_worker(struct bt_pool_thread *self, bool is_pinned)
{
    const struct bt_processor *before = self->bound_like, *processor = &self->worker->processor;
    if (before && is_pinned == self->is_pinned &&
        (is_pinned
             ? before->cpu == processor->cpu
             : CPU_EQUAL_S(sizeof before->range, before->range.parts, processor->range.parts)))
        return;
    struct bt_cpu_set own_cpu = {0};
    CPU_SET_S(processor->cpu, sizeof own_cpu, own_cpu.parts);
    bt_bind_thread(is_pinned ? &own_cpu : &processor->range);
    self->bound_like = processor;
    self->is_pinned = is_pinned;
}

/* ---- Spare ones ---- */

static void run_when_taken(void *self)
{
    sleep_until_taken(self);
    bt_pool.thread_main(self);
}

static struct bt_pool_thread *start_spare(void)
{
    struct bt_pool_thread *spare = bt_allocate_cache_lines(sizeof *spare);
    if (!spare || bt_thread_start("baton-work", BT_WORKER_STACK_SIZE, run_when_taken, spare))
        return spare;
    free(spare);
    return NULL;
}

struct bt_pool_thread *bt_take_spare_thread(enum bt_priority priority)
{
    bt_lock(&lists.lock);
    bool has_room = lists.suspended_count < SUSPENSIONS * bt_pool.size * (1 + priority);
    struct bt_pool_thread *spare = has_room ? lists.spares : NULL;
    if (spare)
        lists.spares = spare->next;
    bt_unlock(&lists.lock);
    return spare || !has_room ? spare : start_spare();
}

void bt_return_spare_thread(struct bt_pool_thread *spare)
{
    bt_lock(&lists.lock);
    spare->next = lists.spares;
    lists.spares = spare;
    bt_unlock(&lists.lock);
}

void bt_sleep_as_spare(struct bt_pool_thread *self)
{
    bt_scratch_trim(&self->scratch);
    bt_return_spare_thread(self);
    sleep_until_taken(self);
}

/* ---- Suspended ones ---- */

uint64_t bt_list_as_suspended(struct bt_pool_thread *self, struct bt_node *command)
{
    bt_lock(&lists.lock);
    uint64_t ticket = self->ticket = ++lists.last_ticket;
    self->suspended_in = command;
    self->next = lists.suspended;
    lists.suspended = self;
    lists.suspended_count++;
    bt_unlock(&lists.lock);
    return ticket;
}

/* The first with that ticket, or in that command. */
static struct bt_pool_thread *take_suspended(uint64_t ticket, const struct bt_node *command)
{
    bt_lock(&lists.lock);
    struct bt_pool_thread **place = &lists.suspended, *thread;
    while ((thread = *place) && thread->ticket != ticket && thread->suspended_in != command)
        place = &thread->next;
    if (thread) {
        *place = thread->next;
        lists.suspended_count--;
    }
    bt_unlock(&lists.lock);
    return thread;
}

struct bt_pool_thread *bt_take_suspended_thread(uint64_t ticket)
{
    return take_suspended(ticket, NULL);
}

static void wake_suspended(const struct bt_node *command)
{
    for (struct bt_pool_thread *thread; (thread = take_suspended(0, command));)
        bt_latch_open(&thread->woken);
}

void bt_sleep_suspended(struct bt_pool_thread *self)
{
    sleep_until_taken(self);
}

void bt_interrupt_threads(struct bt_node *command)
{
    const struct bt_worker_group *group = bt_group_of(command->executor);
    for (unsigned i = 0; i < group->size; i++)
        bt_raise_poll(group->run_queues[i].worker, BT_POLL_RAISED);
    if (bt_pool_state(command)->suspended)
        wake_suspended(command);
}
