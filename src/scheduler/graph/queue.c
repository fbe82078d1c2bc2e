#include "scheduler/graph/queue.h"

#include "os/cpu.h"
#include "os/fork.h"
#include "scheduler/graph/blocking.h"
#include "scheduler/graph/edge.h"

#include <stdlib.h>

/* A thread in bt_sched_queue_finish(), which stands in the list until it comes to the head. */
struct finisher {
    struct bt_entry entry;
    struct bt_chain chain;
    struct bt_latch latch;
    bool has_left; /* guarded by the queue's `lock` */
};

cl_int bt_sched_queue_init(struct bt_sched_queue *queue, struct bt_executor *executor,
                           enum bt_priority priority, bool may_spin)
{
    static atomic_uint queues_made;
    *queue = (struct bt_sched_queue){
        .executor = executor,
        .priority = priority,
        .may_spin = may_spin,
        .number = queues_made++,
        .fork_epoch = bt_fork_epoch(),
    };
    queue->tail = &queue->start;
    return bt_executor_prepare(executor);
}

bool bt_sched_queue_usable(struct bt_sched_queue *queue)
{
    if (queue->fork_epoch == bt_fork_epoch())
        return true;
    if (queue->lock.word == BT_UNLOCKED && queue->tail_lock.word == BT_UNLOCKED &&
        queue->trigger_lock.word == BT_UNLOCKED && queue->tail == &queue->start &&
        bt_executor_prepare(queue->executor) == CL_SUCCESS)
        queue->fork_epoch = bt_fork_epoch();
    return queue->fork_epoch == bt_fork_epoch();
}

bool bt_sched_queue_is_empty(struct bt_sched_queue *queue)
{
    bt_lock(&queue->tail_lock);
    bool is_empty = queue->tail == &queue->start;
    bt_unlock(&queue->tail_lock);
    return is_empty;
}

static struct bt_node *command_at(struct bt_entry *entry)
{
    return BT_CONTAINER_OF(entry, struct bt_node, entry);
}

/* Others can reach the entry from here on, so this is the last thing to do under `tail_lock`. */
static void append(struct bt_sched_queue *queue, struct bt_entry *entry)
{
    struct bt_entry *previous = entry->previous = queue->tail;
    queue->tail = entry;
    queue->appended++;
    if (entry->order & BT_BLOCKS_LATER)
        queue->barrier = entry;
    atomic_store_explicit(&previous->next, entry, memory_order_release);
}

/* Clears the obstacle that stands for the submission and the queue's order, once. */
static void give_turn(struct bt_node *command, struct bt_worklist *worklist)
{
    if (command->is_pipelined && !atomic_exchange(&command->pipelined.has_its_turn, true))
        bt_node_clear_obstacle(command, worklist);
}

/* Whether all that a pipelined command follows is in its pipeline, if it comes after `previous`. */
static bool can_follow_all(const struct bt_node *command, struct bt_entry *previous)
{
    return command->is_pipelined && previous->is_command && previous->order & BT_FOLLOWS_ALL &&
           bt_node_can_follow(command, command_at(previous));
}

/* As cancel.c has it, a marker ends only once it is unblocked. */
static void turn_away(struct bt_node *command, struct bt_worklist *worklist)
{
    command->is_cancelled_with_queue = true;
    if (bt_node_flags(command) & BT_WORK_IS_MARKER)
        bt_node_stop(command, CL_CANCELLED_EXT);
    else
        bt_node_claim_end(command, BT_PENDING, CL_CANCELLED_EXT, worklist);
}

void bt_sched_queue_append(struct bt_node *command, enum bt_order order,
                           struct bt_worklist *worklist)
{
    struct bt_sched_queue *queue = command->queue;
    command->entry.order = order;
    command->entry.is_command = true;

    assert(!bt_node_locks_held); /* (5) */
    bt_lock(&queue->tail_lock);
    /* Behind others, the submission's blocker stays, for bt_sched_queue_remove() to take. */
    bool behind = order & BT_FOLLOWS_ALL && queue->tail != &queue->start;
    if (!(order & BT_FOLLOWS_ALL) && queue->barrier)
        bt_node_add_edge(command, command_at(queue->barrier), BT_ORDER_EDGE, worklist);

    /* Either an edge that fails sees this phase, or this thread sees its failure. The command
     * cannot settle yet, since it still has a blocker. */
    if (command->edge_count)
        command->phase = BT_PENDING;
    else
        BT_STORE_RELAXED(&command->phase, BT_PENDING);
    if (queue->cause && queue->cause->status == CL_COMPLETE && bt_node_is_cancellable(command))
        turn_away(command, worklist); /* (17) */
    else if (command->stop)
        bt_node_claim_end(command, BT_PENDING, command->stop, worklist);
    if (!behind || can_follow_all(command, queue->tail))
        give_turn(command, worklist);
    append(queue, &command->entry);
    bt_unlock(&queue->tail_lock);

    if (!behind)
        bt_node_unblock(command, worklist);
}

void bt_sched_queue_pass_turn(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_sched_queue *queue = command->queue;
    bt_lock(&queue->lock);
    bt_lock(&queue->tail_lock);
    struct bt_entry *next = bt_node_has_ended(command) ? NULL : command->entry.next;
    if (next && next->is_command && can_follow_all(command_at(next), &command->entry))
        give_turn(command_at(next), worklist);
    bt_unlock(&queue->tail_lock);
    bt_unlock(&queue->lock);
}

/* What is to be made known once the queue's locks have been released. */
struct notifications {
    struct bt_fifo finishers;
    uint64_t drained; /* 0 unless the list has become empty */
};

/* Under `lock`. Returns the entry that came next. */
static struct bt_entry *take_out(struct bt_sched_queue *queue, struct bt_entry *entry,
                                 struct notifications *notifications)
{
    struct bt_entry *next = entry->next;
    bool concerns_tail = !next || entry->order & ~next->order & BT_BLOCKS_LATER;
    if (concerns_tail) {
        bt_lock(&queue->tail_lock);
        next = entry->next;
        if (queue->barrier == entry)
            queue->barrier = NULL;
        if (!next && entry->previous == &queue->start)
            notifications->drained = queue->appended;
    }
    BT_STORE_RELAXED(&entry->previous->next, next);
    *(next ? &next->previous : &queue->tail) = entry->previous;
    if (concerns_tail)
        bt_unlock(&queue->tail_lock);
    return next;
}

static void promote(struct bt_sched_queue *queue, struct bt_entry *head,
                    struct notifications *notifications, struct bt_worklist *worklist)
{
    for (; head && !head->is_command; head = take_out(queue, head, notifications)) {
        struct finisher *finisher = BT_CONTAINER_OF(head, struct finisher, entry);
        finisher->has_left = true;
        bt_fifo_push(&notifications->finishers, &finisher->chain);
    }
    if (head && head->order & BT_FOLLOWS_ALL) {
        give_turn(command_at(head), worklist);
        bt_node_unblock(command_at(head), worklist);
    }
}

void bt_sched_queue_remove(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_sched_queue *queue = command->queue;
    struct notifications notifications = {0};

    assert(!bt_node_locks_held); /* (5) */
    bt_lock(&queue->lock);
    assert(command->moment == BT_AT_SETTLING &&
           command->entry.previous->next == &command->entry); /* (7) */
    assert(!(command->entry.order & BT_FOLLOWS_ALL) || command->entry.previous == &queue->start);
    struct bt_entry *next = take_out(queue, &command->entry, &notifications);
    if (command->entry.previous == &queue->start)
        promote(queue, next, &notifications, worklist);
    bt_unlock(&queue->lock);

    if (notifications.drained)
        atomic_store_explicit(&queue->drained, notifications.drained, memory_order_release);
    for (struct bt_chain *item; (item = bt_fifo_pop(&notifications.finishers));)
        bt_latch_open(&BT_CONTAINER_OF(item, struct finisher, chain)->latch);
}

void bt_sched_queue_look_ahead(const struct bt_node *command)
{
    struct bt_entry *next = BT_LOAD_RELAXED(&command->entry.next);
    if (next) {
        bt_prefetch(command_at(next), BT_NODE_FOOTPRINT);
    } else {
        bt_prefetch(&command->queue->lock, 1);
        bt_prefetch(&command->queue->tail_lock, 1);
    }
}

/* Under `lock`, while the list is not empty. A finisher never stays at its head. */
static struct bt_node *retain_head(struct bt_sched_queue *queue)
{
    struct bt_node *head = command_at(queue->start.next);
    bt_node_retain(head);
    return head;
}

struct bt_node *bt_sched_queue_head_before(struct bt_node *command)
{
    bt_lock(&command->queue->lock);
    struct bt_node *head = bt_node_has_ended(command) ? NULL : retain_head(command->queue);
    bt_unlock(&command->queue->lock);
    return head;
}

static struct bt_node *head_before_finisher(const struct bt_wait_target *target)
{
    const struct finisher *finisher = target->subject;
    bt_lock(&target->queue->lock);
    struct bt_node *head = finisher->has_left ? NULL : retain_head(target->queue);
    bt_unlock(&target->queue->lock);
    return head;
}

struct backlog {
    struct bt_sched_queue *queue;
    uint64_t last;
};

static bool has_drained(void *subject)
{
    const struct backlog *backlog = subject;
    return backlog->queue->drained >= backlog->last;
}

/* Joining the list takes several cache lines from a thread that is about to empty it. */
static bool drains_soon(struct bt_sched_queue *queue)
{
    bt_lock(&queue->tail_lock);
    struct backlog backlog = {queue, queue->appended};
    bool is_empty = queue->tail == &queue->start;
    bt_unlock(&queue->tail_lock);
    if (is_empty)
        return true;
    bool (*is_about_to_drain)(struct bt_sched_queue *) = queue->executor->ops->is_about_to_drain;
    return is_about_to_drain && is_about_to_drain(queue) && queue->may_spin &&
           bt_spin_briefly(queue->executor, has_drained, &backlog);
}

void bt_sched_queue_finish(struct bt_sched_queue *queue)
{
    if (drains_soon(queue))
        return;

    struct finisher finisher = {0};
    bt_lock(&queue->tail_lock);
    bool busy = queue->tail != &queue->start;
    if (busy)
        append(queue, &finisher.entry);
    bt_unlock(&queue->tail_lock);

    if (busy)
        bt_run_or_wait(&finisher.latch, queue->executor, queue->may_spin,
                       &(struct bt_wait_target){queue, head_before_finisher, &finisher});
}

struct bt_node **bt_sched_queue_snapshot(struct bt_sched_queue *queue, size_t *count)
{
    size_t capacity = 1;
    *count = 0;

    bt_lock(&queue->lock);
    bt_lock(&queue->tail_lock);
    for (struct bt_entry *entry = queue->start.next; entry; entry = entry->next)
        capacity++;
    struct bt_node **commands = malloc(capacity * sizeof *commands);
    for (struct bt_entry *entry = queue->start.next; commands && entry; entry = entry->next)
        if (entry->is_command)
            bt_node_retain(commands[(*count)++] = command_at(entry));
    bt_unlock(&queue->tail_lock);
    bt_unlock(&queue->lock);
    return commands;
}

size_t bt_sched_queue_last(struct bt_sched_queue *queue, bool (*wanted)(const struct bt_node *),
                           struct bt_node **commands, size_t capacity)
{
    size_t count = 0;
    bt_lock(&queue->lock);
    bt_lock(&queue->tail_lock);
    for (struct bt_entry *entry = queue->tail; entry != &queue->start && count < capacity;
         entry = entry->previous)
        if (entry->is_command && wanted(command_at(entry)))
            bt_node_retain(commands[count++] = command_at(entry));
    bt_unlock(&queue->tail_lock);
    bt_unlock(&queue->lock);
    return count;
}

void bt_sched_queue_set_cause(struct bt_sched_queue *queue, struct bt_node *cause)
{
    bt_lock(&queue->tail_lock);
    queue->cause = cause;
    bt_unlock(&queue->tail_lock);
}
