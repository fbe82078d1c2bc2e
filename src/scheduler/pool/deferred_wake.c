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

    HABIT = 3,    /* prompt waits in a row */
    SETBACK = 30, /* how many more it takes once the alarm has gone off */
};

static void sound_alarm(void);

static struct {
    struct bt_lock lock; /* guards everything below, but for the reading of `lane` */
    struct bt_source alarm;
    _Atomic(struct bt_lane *) lane; /* for which the alarm is set, or NULL: only to be compared */
    struct bt_share *share;
} lot = {.alarm = {.open = bt_open_alarm, .on_ready = sound_alarm}};

BT_IN_FORKED_CHILD(forget_parked)
{
    bt_source_forget(&lot.alarm);
    lot.lock = (struct bt_lock){0};
    lot.lane = NULL;
    lot.share = NULL;
}

/* A delay of 0 turns it off, and makes it unreadable. */
static bool set_alarm(uint64_t delay)
{
    struct itimerspec alarm = {.it_value = bt_timespec(delay)};
    return timerfd_settime(lot.alarm.fd, 0, &alarm, NULL) == 0;
}

/* Notes the hand-over, and returns whether the lane has the habit of waiting for such a one. */
static bool expects_wait(struct bt_lane *lane)
{
    uint64_t now = bt_now(), last = BT_PEEK(&lane->habit.handed_over);
    if (BT_PEEK(&lane->habit.awaits_wait))
        BT_POKE(&lane->habit.prompt_waits, BT_MIN(BT_PEEK(&lane->habit.prompt_waits), 0));
    BT_POKE(&lane->habit.handed_over, now);
    BT_POKE(&lane->habit.awaits_wait, true);
    return now - last > PAUSE && BT_PEEK(&lane->habit.prompt_waits) >= HABIT;
}

void bt_note_wait(struct bt_lane *lane)
{
    if (!BT_PEEK(&lane->habit.awaits_wait))
        return;
    BT_POKE(&lane->habit.awaits_wait, false);
    int streak = BT_PEEK(&lane->habit.prompt_waits);
    bool is_prompt = bt_now() - BT_PEEK(&lane->habit.handed_over) < PROMPT;
    BT_POKE(&lane->habit.prompt_waits, is_prompt ? BT_MIN(streak + 1, HABIT) : BT_MIN(streak, 0));
}

bool bt_park(struct bt_share *share)
{
    struct bt_lane *lane = share->node->lane;
    if (!share->node->is_light)
        return false;
    bool is_expected = expects_wait(lane);
    if (!is_expected && BT_PEEK(&lot.lane) != lane)
        return false;

    bt_lock(&lot.lock);
    /* The successor of a parked command that its waiter has run takes over its place. */
    bool parks = lot.lane
                     ? lot.lane == lane && !lot.share
                     : is_expected && bt_source_open(&lot.alarm) == CL_SUCCESS && set_alarm(ALARM);
    if (parks) {
        BT_POKE(&lane->habit.handed_over, bt_now()); /* the first alarm takes a thread to be made */
        lot.lane = lane;
        lot.share = share;
    }
    bt_unlock(&lot.lock);
    return parks;
}

bool bt_is_parking(void)
{
    return BT_PEEK(&lot.lane) != NULL;
}

bool bt_take_parked(struct bt_node *command)
{
    if (BT_PEEK(&lot.lane) != command->lane)
        return false;
    bt_lock(&lot.lock);
    bool takes = lot.share == &command->share;
    if (takes)
        lot.share = NULL;
    bt_unlock(&lot.lock);
    return takes;
}

static void empty_lot(bool is_late)
{
    bt_lock(&lot.lock);
    struct bt_share *share = lot.share;
    if (lot.lane)
        set_alarm(0);
    lot.lane = NULL;
    lot.share = NULL;
    bt_unlock(&lot.lock);
    if (!share)
        return;
    BT_POKE(&share->node->lane->habit.prompt_waits, is_late ? -SETBACK : 0);
    bt_crew_hand_over(share);
}

void bt_unpark(void)
{
    if (bt_is_parking())
        empty_lot(false);
}

static void sound_alarm(void)
{
    empty_lot(true);
}
