#include "scheduler/pool/deferred_wake.h"

#include "os/fork.h"
#include "scheduler/loop/loop.h"
#include "scheduler/pool/pool.h"

#include <sys/timerfd.h>

enum {
    PROMPT = 80 * BT_MICROSECOND,
    ALARM = 200 * BT_MICROSECOND,

    /* Commands that come more often than this are better served by a worker that spins. */
    PAUSE = 300 * BT_MICROSECOND,

    STREAK = 3,   /* prompt waits in a row */
    SETBACK = 30, /* how many more it takes once the alarm has gone off */
};

static void sound_alarm(void);

static struct {
    struct bt_lock lock; /* guards everything below, but for the reading of `queue` */
    struct bt_source alarm;
    _Atomic(struct bt_sched_queue *) queue; /* that the alarm is set for; only to be compared */
    struct bt_task *task;
} deferred = {.alarm = {.open = bt_open_alarm, .on_ready = sound_alarm}};

BT_IN_FORKED_CHILD(forget_deferred)
{
    bt_source_forget(&deferred.alarm);
    deferred.lock = (struct bt_lock){0};
    deferred.queue = NULL;
    deferred.task = NULL;
}

/* A delay of 0 turns it off, and makes it unreadable. */
static bool set_alarm(uint64_t delay)
{
    struct itimerspec alarm = {.it_value = bt_timespec(delay)};
    return timerfd_settime(deferred.alarm.fd, 0, &alarm, NULL) == 0;
}

/* Notes the hand-over, and returns whether such commands of the queue are usually waited for. */
static bool expects_wait(struct bt_sched_queue *queue)
{
    struct bt_queue_hints *hints = bt_queue_hints(queue);
    uint64_t now = bt_now(), last = BT_LOAD_RELAXED(&hints->handed_over);
    if (BT_LOAD_RELAXED(&hints->awaits_wait))
        BT_STORE_RELAXED(&hints->prompt_waits, BT_MIN(BT_LOAD_RELAXED(&hints->prompt_waits), 0));
    BT_STORE_RELAXED(&hints->handed_over, now);
    BT_STORE_RELAXED(&hints->awaits_wait, true);
    return now - last > PAUSE && BT_LOAD_RELAXED(&hints->prompt_waits) >= STREAK;
}

void bt_note_wait(struct bt_sched_queue *queue)
{
    struct bt_queue_hints *hints = bt_queue_hints(queue);
    if (!BT_LOAD_RELAXED(&hints->awaits_wait))
        return;
    BT_STORE_RELAXED(&hints->awaits_wait, false);
    int streak = BT_LOAD_RELAXED(&hints->prompt_waits);
    bool is_prompt = bt_now() - BT_LOAD_RELAXED(&hints->handed_over) < PROMPT;
    BT_STORE_RELAXED(&hints->prompt_waits,
                     is_prompt ? BT_MIN(streak + 1, STREAK) : BT_MIN(streak, 0));
}

bool bt_defer_wake(struct bt_task *task)
{
    struct bt_sched_queue *queue = task->node->queue;
    if (!bt_may_run_inline(task->node))
        return false;
    bool is_expected = expects_wait(queue);
    if (!is_expected && BT_LOAD_RELAXED(&deferred.queue) != queue)
        return false;

    bt_lock(&deferred.lock);
    /* The successor of a deferred command that its waiter has run takes over its place. */
    bool defers = deferred.queue ? deferred.queue == queue && !deferred.task
                                 : is_expected && bt_source_open(&deferred.alarm) == CL_SUCCESS &&
                                       set_alarm(ALARM);
    if (defers) {
        /* Noted again, since the first alarm takes a thread to be made. */
        BT_STORE_RELAXED(&bt_queue_hints(queue)->handed_over, bt_now());
        assert(!deferred.task); /* (13) */
        deferred.queue = queue;
        deferred.task = task;
    }
    bt_unlock(&deferred.lock);
    return defers;
}

bool bt_wake_is_deferred(void)
{
    return BT_LOAD_RELAXED(&deferred.queue) != NULL;
}

bool bt_take_deferred(struct bt_node *command)
{
    if (BT_LOAD_RELAXED(&deferred.queue) != command->queue)
        return false;
    bt_lock(&deferred.lock);
    bool takes = deferred.task == &bt_pool_state(command)->task;
    if (takes)
        deferred.task = NULL;
    bt_unlock(&deferred.lock);
    return takes;
}

static void flush(bool is_late)
{
    bt_lock(&deferred.lock);
    struct bt_task *task = deferred.task;
    assert(!task || deferred.queue); /* (13) */
    if (deferred.queue)
        set_alarm(0);
    deferred.queue = NULL;
    deferred.task = NULL;
    bt_unlock(&deferred.lock);
    if (!task)
        return;
    BT_STORE_RELAXED(&bt_queue_hints(task->node->queue)->prompt_waits, is_late ? -SETBACK : 0);
    bt_pool_hand_over(bt_pool_choose_run_queue(task->node), task);
}

void bt_flush_deferred_wake(void)
{
    if (bt_wake_is_deferred())
        flush(false);
}

static void sound_alarm(void)
{
    flush(true);
}
