#include "scheduler/graph/queue.h"

#include "os/cpu.h"
#include "os/fork.h"
#include "scheduler/graph/graph.h"
#include "scheduler/pool/caller_runs.h"

#include <stdlib.h>

/* A thread in bt_lane_finish(), which stands in the list until it comes to the head. */
struct finisher {
    struct bt_entry entry;
    struct bt_chain chain;
    struct bt_latch latch;
    bool has_left; /* guarded by the lane's `lock` */
};

cl_int bt_lane_init(struct bt_lane *lane, struct bt_team *team, enum bt_priority priority,
                    bool may_spin)
{
    static atomic_uint lanes_made;
    *lane = (struct bt_lane){
        .team = team,
        .priority = priority,
        .may_spin = may_spin,
        .number = lanes_made++,
        .generation = bt_generation(),
    };
    lane->tail = &lane->start;
    return bt_team_start(team);
}

bool bt_lane_usable(struct bt_lane *lane)
{
    if (lane->generation == bt_generation())
        return true;
    if (lane->lock.word == BT_UNLOCKED && lane->tail_lock.word == BT_UNLOCKED &&
        lane->tail == &lane->start && bt_team_start(lane->team) == CL_SUCCESS)
        lane->generation = bt_generation();
    return lane->generation == bt_generation();
}

void bt_lane_prepare(struct bt_lane *lane, struct bt_node *command)
{
    command->lane = lane;
    BT_POKE(&command->phase, BT_BUILDING);
    BT_POKE(&command->references, 3); /* the caller's, and the two of (6) */
    BT_POKE(&command->blockers, 1);   /* the submission itself */
    if (command->timed)
        command->times.submitted = bt_now();
}

static struct bt_node *command_at(struct bt_entry *entry)
{
    return BT_CONTAINER_OF(entry, struct bt_node, entry);
}

/* Others can reach the entry from here on, so this is the last thing to do under `tail_lock`. */
static void append(struct bt_lane *lane, struct bt_entry *entry)
{
    struct bt_entry *previous = entry->previous = lane->tail;
    lane->tail = entry;
    lane->appended++;
    if (entry->order & BT_HOLDS_BACK)
        lane->barrier = entry;
    atomic_store_explicit(&previous->next, entry, memory_order_release);
}

void bt_lane_submit(struct bt_node *command, enum bt_order order, struct bt_wave *wave)
{
    struct bt_lane *lane = command->lane;
    command->entry.order = order;
    command->entry.is_command = true;
    wave->time = command->times.submitted;

    bt_lock(&lane->tail_lock);
    /* Behind others, the submission's blocker stays, for bt_lane_remove() to take. */
    bool behind = order & BT_FOLLOWS_ALL && lane->tail != &lane->start;
    if (!(order & BT_FOLLOWS_ALL) && lane->barrier)
        bt_node_add_edge(command, command_at(lane->barrier), BT_ORDER_EDGE, wave);

    /* Either an edge that fails sees this phase, or this thread sees its failure. The command
     * cannot settle yet, since it still has a blocker. */
    if (command->edge_count)
        command->phase = BT_PENDING;
    else
        BT_POKE(&command->phase, BT_PENDING);
    if (command->stop)
        bt_node_claim_end(command, BT_PENDING, command->stop, wave);
    append(lane, &command->entry);
    bt_unlock(&lane->tail_lock);

    if (!behind)
        bt_node_unblock(command, wave);
    bt_wave_run(wave);
}

/* What is to be made known once the lane's locks have been let go. */
struct news {
    struct bt_fifo finishers;
    uint64_t drained; /* 0 unless the list has become empty */
};

/* Under `lock`. Returns the entry that came next. */
static struct bt_entry *take_out(struct bt_lane *lane, struct bt_entry *entry, struct news *news)
{
    struct bt_entry *next = entry->next;
    bool concerns_tail = !next || entry->order & ~next->order & BT_HOLDS_BACK;
    if (concerns_tail) {
        bt_lock(&lane->tail_lock);
        next = entry->next;
        if (lane->barrier == entry)
            lane->barrier = NULL;
        if (!next && entry->previous == &lane->start)
            news->drained = lane->appended;
    }
    BT_POKE(&entry->previous->next, next);
    *(next ? &next->previous : &lane->tail) = entry->previous;
    if (concerns_tail)
        bt_unlock(&lane->tail_lock);
    return next;
}

static void promote(struct bt_lane *lane, struct bt_entry *head, struct news *news,
                    struct bt_wave *wave)
{
    for (; head && !head->is_command; head = take_out(lane, head, news)) {
        struct finisher *finisher = BT_CONTAINER_OF(head, struct finisher, entry);
        finisher->has_left = true;
        bt_fifo_push(&news->finishers, &finisher->chain);
    }
    if (head && head->order & BT_FOLLOWS_ALL)
        bt_node_unblock(command_at(head), wave);
}

void bt_lane_remove(struct bt_node *command, struct bt_wave *wave)
{
    struct bt_lane *lane = command->lane;
    struct news news = {0};

    bt_lock(&lane->lock);
    struct bt_entry *next = take_out(lane, &command->entry, &news);
    if (command->entry.previous == &lane->start)
        promote(lane, next, &news, wave);
    bt_unlock(&lane->lock);

    if (news.drained)
        atomic_store_explicit(&lane->drained, news.drained, memory_order_release);
    for (struct bt_chain *item; (item = bt_fifo_pop(&news.finishers));)
        bt_latch_open(&BT_CONTAINER_OF(item, struct finisher, chain)->latch);
}

void bt_lane_look_ahead(const struct bt_node *command)
{
    struct bt_entry *next = BT_PEEK(&command->entry.next);
    if (next) {
        bt_prefetch(command_at(next), BT_NODE_FOOTPRINT);
    } else {
        bt_prefetch(&command->lane->lock, 1);
        bt_prefetch(&command->lane->tail_lock, 1);
    }
}

/* Under `lock`, while the list is not empty. A finisher never stays at its head. */
static struct bt_node *retain_head(struct bt_lane *lane)
{
    struct bt_node *head = command_at(lane->start.next);
    bt_node_retain(head);
    return head;
}

struct bt_node *bt_lane_head_before(struct bt_node *command)
{
    bt_lock(&command->lane->lock);
    struct bt_node *head = bt_node_has_ended(command) ? NULL : retain_head(command->lane);
    bt_unlock(&command->lane->lock);
    return head;
}

static struct bt_node *head_before_finisher(const struct bt_errand *errand)
{
    const struct finisher *finisher = errand->subject;
    bt_lock(&errand->lane->lock);
    struct bt_node *head = finisher->has_left ? NULL : retain_head(errand->lane);
    bt_unlock(&errand->lane->lock);
    return head;
}

struct backlog {
    struct bt_lane *lane;
    uint64_t last;
};

static bool has_drained(void *subject)
{
    const struct backlog *backlog = subject;
    return backlog->lane->drained >= backlog->last;
}

/* Joining the list takes several cache lines from a worker that is about to empty it. */
static bool drains_soon(struct bt_lane *lane)
{
    bt_lock(&lane->tail_lock);
    struct backlog backlog = {lane, lane->appended};
    bool is_empty = lane->tail == &lane->start;
    bt_unlock(&lane->tail_lock);
    return is_empty || bt_leave_to_workers(lane, has_drained, &backlog);
}

void bt_lane_finish(struct bt_lane *lane)
{
    if (drains_soon(lane))
        return;

    struct finisher finisher = {0};
    bt_lock(&lane->tail_lock);
    bool busy = lane->tail != &lane->start;
    if (busy)
        append(lane, &finisher.entry);
    bt_unlock(&lane->tail_lock);

    if (busy)
        bt_help_until(&finisher.latch, &(struct bt_errand){lane, head_before_finisher, &finisher});
}

struct bt_node **bt_lane_snapshot(struct bt_lane *lane, size_t *count)
{
    size_t capacity = 1;
    *count = 0;

    bt_lock(&lane->lock);
    bt_lock(&lane->tail_lock);
    for (struct bt_entry *entry = lane->start.next; entry; entry = entry->next)
        capacity++;
    struct bt_node **commands = malloc(capacity * sizeof *commands);
    for (struct bt_entry *entry = lane->start.next; commands && entry; entry = entry->next)
        if (entry->is_command)
            bt_node_retain(commands[(*count)++] = command_at(entry));
    bt_unlock(&lane->tail_lock);
    bt_unlock(&lane->lock);
    return commands;
}
