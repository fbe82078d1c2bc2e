/* Waking through the driver takes 50 to 100 us, and through a futex as long again. Polling takes
 * none. So a thread sleeps until shortly before it expects the end, and polls from there. */
#include "devices/cuda/waiting.h"

#include "devices/cuda/advance.h"
#include "devices/cuda/events.h"
#include "os/cpu.h"
#include "os/fork.h"
#include "scheduler/graph/blocking.h"

enum {
    EARLY = 200 * BT_MICROSECOND, /* before the expected end, a waiting thread asks to wake */
    MIN_SLEEP = 100 * BT_MICROSECOND,
    LATE = 150 * BT_MICROSECOND, /* after the expected end, it gives up */
    BRIEF_WAIT = 30 * BT_MICROSECOND,
    MAX_WATCH = 500 * BT_MICROSECOND, /* of polling in one wait */

    NAP = 200 * BT_MICROSECOND,        /* of a runner, while such a thread is about */
    IN_BETWEEN = 30 * BT_MICROSECOND,  /* one that polled so lately is about to again */
    RUNNER_SPIN = 40 * BT_MICROSECOND, /* either side of the end of a step that has no alarm */
    MAX_NAP = BT_MILLISECOND,
};

static bool was_watched_within(const struct bt_gpu *gpu, uint64_t time)
{
    return bt_now() < BT_LOAD_RELAXED(&gpu->watched_at) + time;
}

/* ---- Runners ---- */

void bt_gpu_wake_runner(struct bt_gpu_stream *stream, bool at_once)
{
    unsigned state = stream->runner;
    if (state == BT_RUNNER_AWAKE || (state == BT_RUNNER_NAPS && !at_once))
        return;
    if (atomic_exchange(&stream->runner, BT_RUNNER_AWAKE) != BT_RUNNER_AWAKE)
        bt_futex_wake(&stream->runner);
}

static void nap(struct bt_gpu_stream *stream, uint64_t time)
{
    bt_futex_wait(&stream->runner, BT_RUNNER_NAPS, bt_deadline_in(time));
}

/* Nothing else can happen on the stream before the oldest flight is over. */
static void sleep_on_oldest(struct bt_gpu_stream *stream, bt_cu_event event)
{
    if (bt_gpu_enter(stream->channel.gpu)) {
        bt_cu.event_wait(event);
        bt_gpu_leave();
    }
    bt_lock(&stream->lock);
    stream->awaited = BT_NO_FLIGHT;
    bt_unlock(&stream->lock);
}

/* When to expect news. Needs the lock. */
static uint64_t next_end(struct bt_gpu_stream *stream)
{
    uint64_t last_news = BT_MAX(stream->issued_at, stream->landed_at);
    const struct bt_gpu_flight *oldest = bt_flight_at(stream, stream->landed);
    if (stream->landed == stream->launched)
        return last_news;
    uint64_t end = BT_MAX(oldest->issued_at, stream->landed_at) + oldest->duration;
    return BT_MIN(end, BT_LOAD_RELAXED(&stream->expected_end));
}

/* NULL if the oldest flight has none. One that is late gets it now, unless others are behind it. */
static bt_cu_event find_alarm(struct bt_gpu_stream *stream, bool is_late)
{
    const struct bt_gpu_flight *oldest = bt_flight_at(stream, stream->landed);
    if (is_late && stream->landed + 1 == stream->launched && oldest->is_long && !oldest->alarm &&
        bt_stream_may_block(stream) && bt_gpu_enter(stream->channel.gpu)) {
        bt_add_alarm(stream);
        bt_gpu_leave();
    }
    return stream->landed < stream->launched ? oldest->alarm : NULL;
}

static void wait_for_gpu(struct bt_gpu_stream *stream)
{
    bt_lock(&stream->lock);
    uint64_t now = bt_now(), end = next_end(stream), overdue = now - BT_MIN(now, end);
    bt_cu_event alarm = find_alarm(stream, overdue > LATE);
    stream->awaited = alarm ? stream->landed : BT_NO_FLIGHT;
    bool may_spin = stream->reported < stream->submitted &&
                    bt_slot_at(stream, stream->reported)->command->queue->may_spin;
    bool is_held = stream->held_since;
    bt_unlock(&stream->lock);

    if (alarm)
        sleep_on_oldest(stream, alarm);
    else if (may_spin && end < now + RUNNER_SPIN && overdue < RUNNER_SPIN)
        bt_relax();
    else if (is_held)
        nap(stream, RUNNER_SPIN);
    else
        nap(stream, BT_MIN(end > now ? (end - now) * 3 / 4 : overdue / 4, MAX_NAP) + 1);
}

/* It says how it will rest before it looks for work, so that a waker's word is never lost. */
void bt_gpu_run_stream(void *argument)
{
    for (struct bt_gpu_stream *stream = argument;;) {
        struct bt_gpu *gpu = stream->channel.gpu;
        stream->runner = BT_RUNNER_NAPS;
        if (gpu->watched_at && was_watched_within(gpu, NAP)) {
            nap(stream, NAP);
        } else if (!bt_stream_is_busy(stream)) {
            stream->runner = BT_RUNNER_SLEEPS;
            if (!bt_stream_is_busy(stream))
                bt_futex_wait(&stream->runner, BT_RUNNER_SLEEPS, BT_NEVER);
        } else if (!bt_stream_advance(stream, true, true)) {
            wait_for_gpu(stream);
        }
    }
}

/* ---- The application's threads ---- */

#define BT_FOR_BUSY_STREAMS(stream, gpu)                                                           \
    for (uint64_t left = (gpu)->busy_streams;                                                      \
         left && ((stream) = &(gpu)->streams[__builtin_ctzll(left)]); left &= left - 1)

static void leave_to_runners(struct bt_gpu *gpu)
{
    struct bt_gpu_stream *stream;
    gpu->watched_at = 0;
    BT_FOR_BUSY_STREAMS (stream, gpu)
        bt_gpu_wake_runner(stream, true);
}

void bt_gpu_flush(struct bt_executor *executor)
{
    struct bt_gpu *gpu = bt_stream_of(executor)->channel.gpu;
    if (!was_watched_within(gpu, IN_BETWEEN))
        leave_to_runners(gpu);
}

/* The first end to be expected that is not long overdue, or BT_NEVER. */
static uint64_t advance_all(struct bt_gpu *gpu, const struct bt_executor *awaited, uint64_t now,
                            bool may_copy)
{
    struct bt_gpu_stream *stream;
    uint64_t first = BT_NEVER;
    BT_STORE_RELAXED(&gpu->watched_at, now);
    BT_FOR_BUSY_STREAMS (stream, gpu) {
        uint64_t end = BT_LOAD_RELAXED(&stream->expected_end);
        /* Asking the driver about a long launch would hold up the news of a brief one. */
        bool can_wait = awaited && awaited != &stream->executor &&
                        BT_LOAD_RELAXED(&stream->awaited) != BT_NO_FLIGHT;
        if (!can_wait && bt_stream_advance(stream, false, may_copy))
            end = now;
        first = end + LATE >= now ? BT_MIN(first, end) : first;
    }
    return first;
}

bool bt_gpu_watch(struct bt_executor *executor, const struct bt_waiting *waiting, void *subject,
                  uint64_t deadline)
{
    const struct bt_gpu_stream *own = bt_stream_of(executor);
    struct bt_gpu *gpu = own->channel.gpu;
    if (gpu->fork_epoch != bt_fork_epoch())
        return false;

    for (uint64_t now = bt_now(), left = MAX_WATCH; left > 0 && now < deadline;) {
        bool is_early = left > MAX_WATCH - BRIEF_WAIT;
        uint64_t began = now, expected = BT_LOAD_RELAXED(&own->expected_end);
        uint64_t end = advance_all(gpu, is_early ? executor : NULL, now, deadline == BT_NEVER);
        if (waiting->is_over(subject))
            return true;
        if (end == BT_NEVER)
            break;
        now = bt_now();
        /* Copying for its own command is no polling, and a thread that slept would wake slow. */
        if (!waiting->may_work || expected == BT_LOAD_RELAXED(&own->expected_end))
            left -= BT_MIN(left, now - began);
        if (end > now + EARLY + MIN_SLEEP) {
            leave_to_runners(gpu);
            if (waiting->sleep(subject, BT_MIN(deadline, end - EARLY)) == CL_SUCCESS)
                return true;
            now = bt_now();
        }
    }
    leave_to_runners(gpu);
    return false;
}
