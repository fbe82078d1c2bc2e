#include "scheduler/lane.h"

#include "scheduler/graph.h"
#include "scheduler/thread.h"
#include "scheduler/wait.h"

#include <stdlib.h>

/* A thread in bt_lane_finish(), which stands in the list until it comes to the head. */
struct finisher {
    struct bt_entry entry;
    struct bt_chain chain;
    struct bt_latch latch;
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
    bt_ring_init(&lane->entries);
    return bt_team_start(team);
}

bool bt_lane_usable(struct bt_lane *lane)
{
    if (lane->generation == bt_generation())
        return true;
    if (lane->lock.word == BT_UNLOCKED && !bt_ring_first(&lane->entries) &&
        bt_team_start(lane->team) == CL_SUCCESS)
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

void bt_lane_submit(struct bt_node *command, enum bt_order order, struct bt_wave *wave)
{
    struct bt_lane *lane = command->lane;
    command->entry.kind = order & BT_FOLLOWS_ALL ? BT_AFTER_ALL : BT_UNORDERED;

    bt_lock(&lane->lock);
    /* Behind others, the submission's blocker stays, for bt_lane_remove() to take. */
    bool behind = order & BT_FOLLOWS_ALL && bt_ring_first(&lane->entries);
    if (!(order & BT_FOLLOWS_ALL) && lane->barrier)
        bt_node_add_edge(command, lane->barrier, BT_ORDER_EDGE, wave);
    if (order & BT_HOLDS_BACK)
        lane->barrier = command;
    bt_ring_append(&lane->entries, &command->entry.link);

    /* Either an edge that fails sees this phase, or this thread sees its failure. */
    atomic_store_explicit(&command->phase, BT_PENDING,
                          command->edge_count ? memory_order_seq_cst : memory_order_release);
    if (command->stop)
        bt_node_claim_end(command, BT_PENDING, command->stop, wave);
    bt_unlock(&lane->lock);

    if (!behind)
        bt_node_unblock(command, wave);
    bt_wave_run(wave);
}

static struct bt_entry *head_of(struct bt_lane *lane)
{
    struct bt_link *link = bt_ring_first(&lane->entries);
    return link ? BT_CONTAINER_OF(link, struct bt_entry, link) : NULL;
}

static void promote_head(struct bt_lane *lane, struct bt_fifo *finishers, struct bt_wave *wave)
{
    struct bt_entry *head;
    while ((head = head_of(lane)) && head->kind == BT_FINISHER) {
        bt_ring_remove(&head->link);
        bt_fifo_push(finishers, &BT_CONTAINER_OF(head, struct finisher, entry)->chain);
    }
    if (head && head->kind == BT_AFTER_ALL)
        bt_node_unblock(BT_CONTAINER_OF(head, struct bt_node, entry), wave);
}

void bt_lane_remove(struct bt_node *command, struct bt_wave *wave)
{
    struct bt_lane *lane = command->lane;
    struct bt_fifo finishers = {0};

    bt_lock(&lane->lock);
    bool was_head = head_of(lane) == &command->entry;
    bt_ring_remove(&command->entry.link);
    if (lane->barrier == command)
        lane->barrier = NULL;
    if (was_head)
        promote_head(lane, &finishers, wave);
    bt_unlock(&lane->lock);

    for (struct bt_chain *item; (item = bt_fifo_pop(&finishers));)
        bt_latch_open(&BT_CONTAINER_OF(item, struct finisher, chain)->latch);
}

void bt_lane_finish(struct bt_lane *lane)
{
    struct finisher finisher = {.entry.kind = BT_FINISHER};

    bt_lock(&lane->lock);
    bool busy = head_of(lane) != NULL;
    if (busy)
        bt_ring_append(&lane->entries, &finisher.entry.link);
    bt_unlock(&lane->lock);

    if (busy)
        bt_latch_wait(&finisher.latch, lane->may_spin);
}

struct bt_node **bt_lane_snapshot(struct bt_lane *lane, size_t *count)
{
    struct bt_link *head = &lane->entries;
    size_t capacity = 1;
    *count = 0;

    bt_lock(&lane->lock);
    for (struct bt_link *link = head->next; link != head; link = link->next)
        capacity++;
    struct bt_node **commands = malloc(capacity * sizeof *commands);
    for (struct bt_link *link = head->next; commands && link != head; link = link->next) {
        struct bt_entry *entry = BT_CONTAINER_OF(link, struct bt_entry, link);
        if (entry->kind != BT_FINISHER)
            bt_node_retain(commands[(*count)++] = BT_CONTAINER_OF(entry, struct bt_node, entry));
    }
    bt_unlock(&lane->lock);
    return commands;
}
