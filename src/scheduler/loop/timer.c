/* libev rounds its timers to milliseconds, so ours are a binary heap, with one timerfd that is set
 * for the earliest and watched by the loop. */
#include "scheduler/loop/timer.h"

#include "os/fork.h"
#include "scheduler/graph/external.h"
#include "scheduler/loop/loop.h"

#include <stdlib.h>
#include <sys/timerfd.h>

struct slot {
    uint64_t deadline;
    struct bt_timer *timer;
};

static void fire_due_timers(void);

static struct {
    struct bt_lock lock; /* guards everything below, and each timer's position */
    struct bt_source source;
    struct slot *heap; /* from index 1 */
    size_t count, capacity;
} timers = {.source = {.open = bt_open_alarm, .on_ready = fire_due_timers}};

BT_IN_FORKED_CHILD(forget_timers)
{
    bt_source_forget(&timers.source);
    timers.lock = (struct bt_lock){0};
    timers.heap = NULL;
    timers.count = timers.capacity = 0;
}

static void put(size_t position, struct slot slot)
{
    timers.heap[position] = slot;
    slot.timer->position = position;
}

/* Moves the hole at `position` to where `slot` belongs, and fills it. */
static void sift(size_t position, struct slot slot)
{
    for (; position > 1 && slot.deadline < timers.heap[position / 2].deadline; position /= 2)
        put(position, timers.heap[position / 2]);
    for (size_t child; (child = 2 * position) <= timers.count; position = child) {
        if (child < timers.count && timers.heap[child + 1].deadline < timers.heap[child].deadline)
            child++;
        if (timers.heap[child].deadline >= slot.deadline)
            break;
        put(position, timers.heap[child]);
    }
    put(position, slot);
}

static void take_out(struct bt_timer *timer)
{
    struct slot last = timers.heap[timers.count--];
    if (last.timer != timer)
        sift(timer->position, last);
    timer->position = 0;
}

/* Also makes the descriptor unreadable until then. */
static void set_alarm(void)
{
    struct itimerspec alarm = {.it_value = bt_timespec(timers.count ? timers.heap[1].deadline : 0)};
    timerfd_settime(timers.source.fd, TFD_TIMER_ABSTIME, &alarm, NULL);
}

/* Returns the event of a timer that is due, retained. */
static struct bt_node *take_due(void)
{
    struct bt_node *event = NULL;
    bt_lock(&timers.lock);
    while (!event && timers.count && timers.heap[1].deadline <= bt_now()) {
        struct bt_timer *timer = timers.heap[1].timer;
        take_out(timer);
        if (bt_node_try_retain(timer->event))
            event = timer->event;
    }
    if (!event)
        set_alarm();
    bt_unlock(&timers.lock);
    return event;
}

static void fire_due_timers(void)
{
    for (struct bt_node *event; (event = take_due());) {
        bt_external_end(event, CL_COMPLETE);
        bt_node_release(event);
    }
}

static void disarm(void *payload, cl_int status)
{
    (void)status;
    struct bt_timer *timer = payload;
    if (!bt_node_usable(timer->event))
        return;
    bt_lock(&timers.lock);
    size_t position = timer->position;
    if (position)
        take_out(timer);
    if (position == 1)
        set_alarm();
    bt_unlock(&timers.lock);
}

static cl_int make_room(void)
{
    if (timers.count + 1 < timers.capacity)
        return CL_SUCCESS;
    size_t capacity = BT_MAX(2 * timers.capacity, 16);
    struct slot *heap = realloc(timers.heap, capacity * sizeof *heap);
    if (!heap)
        return CL_OUT_OF_HOST_MEMORY;
    timers.heap = heap;
    timers.capacity = capacity;
    return CL_SUCCESS;
}

cl_int bt_timer_arm(struct bt_timer *timer, struct bt_node *event, uint64_t deadline)
{
    static const struct bt_work work = {.finish = disarm};
    if (deadline <= bt_now()) {
        bt_external_end(event, CL_COMPLETE);
        return CL_SUCCESS;
    }
    *timer = (struct bt_timer){.event = event};
    event->work = &work;
    event->payload = timer;

    bt_lock(&timers.lock);
    cl_int err = bt_source_open(&timers.source);
    if (err == CL_SUCCESS && (err = make_room()) == CL_SUCCESS)
        sift(++timers.count, (struct slot){deadline, timer});
    if (timer->position == 1)
        set_alarm();
    bt_unlock(&timers.lock);
    return err;
}
