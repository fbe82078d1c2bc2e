#include "scheduler/graph/wait.h"

#include "os/cpu.h"
#include "scheduler/pool/caller_runs.h"
#include "scheduler/pool/deferred_wake.h"
#include "scheduler/pool/pool.h"

#include <stdlib.h>

/* ---- Spinning ---- */

/* Spinning pays where waits are short and follow each other closely. A program that waits once a
 * frame would only burn its processor. */
enum {
    SHORT_SPIN = 2 * BT_MICROSECOND,
    LONG_SPIN = 60 * BT_MICROSECOND,
    CLOSE_SUCCESSION = 300 * BT_MICROSECOND,
    POLLS_PER_CLOCK_READING = 8,
};

static _Atomic uint64_t last_sleep_began;

static bool spin_until(bool (*is_over)(void *), void *subject, uint64_t until)
{
    do {
        for (int i = 0; i < POLLS_PER_CLOCK_READING; i++) {
            bt_relax();
            if (is_over(subject))
                return true;
        }
    } while (bt_now() < until);
    return false;
}

bool bt_spin_briefly(bool (*is_over)(void *subject), void *subject)
{
    return bt_pool_has_free_cpu() && spin_until(is_over, subject, bt_deadline_in(SHORT_SPIN));
}

static bool spin(const struct bt_waiting *waiting, void *subject, uint64_t deadline)
{
    uint64_t now = bt_now();
    bool is_frequent = now - BT_LOAD_RELAXED(&last_sleep_began) < CLOSE_SUCCESSION;
    return spin_until(waiting->is_over, subject,
                      BT_MIN(deadline, now + (is_frequent ? LONG_SPIN : SHORT_SPIN)));
}

cl_int bt_wait_until(const struct bt_waiting *waiting, void *subject, bool may_spin,
                     uint64_t deadline)
{
    if (waiting->is_over(subject))
        return CL_SUCCESS;
    bt_flush_deferred_wake();
    if (deadline == 0)
        return CL_TIMEOUT_EXT;
    if (may_spin && bt_pool_has_free_cpu() && spin(waiting, subject, deadline))
        return CL_SUCCESS;
    BT_STORE_RELAXED(&last_sleep_began, bt_now());
    return waiting->sleep(subject, deadline);
}

/* ---- Latches ---- */

enum { CLOSED, SLEPT_ON, OPEN };

void bt_latch_open(struct bt_latch *latch)
{
    if (atomic_exchange(&latch->word, OPEN) == SLEPT_ON)
        bt_futex_wake(&latch->word);
}

static bool latch_is_open(void *latch)
{
    return ((struct bt_latch *)latch)->word == OPEN;
}

static cl_int sleep_on_latch(void *subject, uint64_t deadline)
{
    struct bt_latch *latch = subject;
    atomic_compare_exchange_strong(&latch->word, &(unsigned){CLOSED}, SLEPT_ON);
    while (!latch_is_open(latch))
        if (!bt_futex_wait(&latch->word, SLEPT_ON, deadline))
            return CL_TIMEOUT_EXT;
    return CL_SUCCESS;
}

void bt_latch_wait(struct bt_latch *latch, bool may_spin)
{
    static const struct bt_waiting waiting = {latch_is_open, sleep_on_latch};
    bt_wait_until(&waiting, latch, may_spin, BT_NEVER);
}

/* ---- Nodes ---- */

struct alarm {
    struct bt_watcher watcher;
    struct bt_latch *latch;
};

static void ring(struct bt_watcher *watcher, struct bt_node *node, struct bt_worklist *worklist)
{
    (void)node, (void)worklist;
    bt_latch_open(BT_CONTAINER_OF(watcher, struct alarm, watcher)->latch);
}

static const struct bt_watch alarm_at[] = {
    [BT_AT_END] = {BT_AT_END, ring, NULL},
    [BT_AT_SETTLING] = {BT_AT_SETTLING, ring, NULL},
};

static struct bt_node *the_command_itself(const struct bt_wait_target *target)
{
    bt_node_retain(target->subject);
    return target->subject;
}

static struct bt_node *any_before_the_command(const struct bt_wait_target *target)
{
    return bt_sched_queue_head_before(target->subject);
}

cl_int bt_wait(struct bt_node *node, enum bt_moment moment)
{
    cl_int status = node->status;
    if (status == CL_COMPLETE || (status < 0 && moment == BT_AT_END))
        return status;

    struct bt_latch latch = {0};
    struct alarm alarm = {.latch = &latch};
    bt_node_watch(node, &alarm.watcher, &alarm_at[moment], NULL);
    if (!node->queue) {
        bt_latch_wait(&latch, false);
        return node->status;
    }
    /* A cancellation may end a command while those before it go on. */
    bool needs_earlier = moment == BT_AT_SETTLING && node->entry.order & BT_FOLLOWS_ALL;
    bt_run_or_wait(&latch, &(struct bt_wait_target){
                               node->queue,
                               needs_earlier ? any_before_the_command : the_command_itself, node});
    return node->status;
}

struct any {
    const struct bt_node_list *nodes;
    size_t index;
};

static bool any_has_ended(void *subject)
{
    struct any *any = subject;
    for (any->index = 0; any->index < any->nodes->count; any->index++)
        if (bt_node_has_ended(bt_node_at(any->nodes, any->index)))
            return true;
    return false;
}

static cl_int sleep_on_any(void *subject, uint64_t deadline)
{
    const struct bt_node_list *nodes = ((struct any *)subject)->nodes;
    struct alarm few[16];
    struct alarm *alarms = nodes->count > BT_COUNT(few) ? malloc(nodes->count * sizeof *few) : few;
    if (!alarms)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_latch latch = {0};
    size_t set = 0;
    for (; set < nodes->count && !latch_is_open(&latch); set++) {
        alarms[set].latch = &latch;
        bt_node_watch(bt_node_at(nodes, set), &alarms[set].watcher, &alarm_at[BT_AT_END], NULL);
    }
    sleep_on_latch(&latch, deadline);
    while (set--)
        bt_node_unwatch(bt_node_at(nodes, set), &alarms[set].watcher);

    if (alarms != few)
        free(alarms);
    return any_has_ended(subject) ? CL_SUCCESS : CL_TIMEOUT_EXT;
}

/* Only commands are worth spinning for, and none of them may object. */
static bool may_spin_for_any(const struct bt_node_list *nodes)
{
    bool has_command = false;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct bt_sched_queue *queue = bt_node_at(nodes, i)->queue;
        if (queue && !queue->may_spin)
            return false;
        has_command |= queue != NULL;
    }
    return has_command;
}

cl_int bt_wait_any(const struct bt_node_list *nodes, uint64_t deadline, size_t *index)
{
    static const struct bt_waiting waiting = {any_has_ended, sleep_on_any};
    struct any any = {.nodes = nodes};
    cl_int err = any_has_ended(&any)
                     ? CL_SUCCESS
                     : bt_wait_until(&waiting, &any, may_spin_for_any(nodes), deadline);
    *index = any.index;
    return err;
}
