#include "scheduler/pool/caller_runs.h"

#include "os/floating_point.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/deferred_wake.h"
#include "scheduler/pool/pool.h"

static bool take_share(struct bt_node *node)
{
    struct bt_seat *likeliest = &node->lane->team->seats[BT_PEEK(&node->lane->seat)];
    return node->is_light && (bt_take_parked(node) || bt_seat_withdraw(likeliest, node));
}

static void run_here(struct bt_node *node)
{
    uint64_t began = bt_now();
    if (!bt_node_enter(node, began))
        return;
    struct bt_slice slice = {.count = node->units, .worker_count = 1};
    unsigned hosts_mode = bt_enter_default_floating_point();
    uint64_t done = bt_node_run(node, &slice);
    bt_restore_floating_point(hosts_mode);

    if (bt_observer)
        bt_observer->ran(node, began, done);
    struct bt_wave wave = {0};
    bt_node_leave(node, done, bt_now(), &wave);
    bt_wave_run(&wave);
}

static bool should_help(struct bt_lane *lane)
{
    return (bt_is_parking() || !bt_crew_is_attentive(lane)) && !bt_crew_has_more_urgent(lane);
}

static void help(const struct bt_errand *errand)
{
    for (bool ran = true; ran && should_help(errand->lane);) {
        struct bt_node *node = errand->next(errand);
        if (!node)
            break;
        bt_note_wait(errand->lane);
        if ((ran = take_share(node))) {
            run_here(node);
            bt_node_release(node); /* the share's reference */
        }
        bt_node_release(node);
    }
    bt_unpark();
}

bool bt_leave_to_workers(struct bt_lane *lane, bool (*is_over)(void *), void *subject)
{
    bt_note_wait(lane);
    return lane->may_spin && !bt_is_parking() && bt_crew_is_attentive(lane) &&
           bt_spin_briefly(is_over, subject);
}

void bt_help_until(struct bt_latch *latch, const struct bt_errand *errand)
{
    bt_note_wait(errand->lane);
    help(errand);
    bt_latch_wait(latch, errand->lane->may_spin);
}
