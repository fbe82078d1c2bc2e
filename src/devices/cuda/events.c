#include "devices/cuda/events.h"

#include "os/clock.h"

enum { START_EVENT = 4 }; /* after the sets of flags */

static bt_cu_result record(struct bt_gpu_stream *stream, unsigned which, bt_cu_event *recorded)
{
    bt_cu_event *event = &stream->events[(stream->launched - 1) % BT_GPU_FLIGHTS][which];
    bt_cu_result result = *event ? BT_CU_SUCCESS : bt_cu.event_create(event, which % START_EVENT);
    result = result ? result : bt_cu.event_record(*event, stream->channel.stream);
    *recorded = result ? NULL : *event;
    return result;
}

bt_cu_result bt_mark_last_flight(struct bt_gpu_stream *stream, bool can_sleep)
{
    struct bt_gpu_flight *flight = bt_flight_at(stream, stream->launched - 1);
    if (stream->landed == stream->launched || flight->event)
        return BT_CU_SUCCESS;
    bt_cu_result result = record(stream,
                                 (can_sleep ? BT_CU_EVENT_BLOCKING_SYNC : 0) |
                                     (flight->timed_from ? 0 : BT_CU_EVENT_DISABLE_TIMING),
                                 &flight->event);
    flight->can_sleep = can_sleep && flight->event;
    stream->unmarked_flights = 0;
    return result;
}

/* A timing event costs about half a launch, so a brief step counts from the end of the last. */
bt_cu_result bt_start_timing(struct bt_gpu_stream *stream)
{
    struct bt_gpu_flight *flight = bt_flight_at(stream, stream->launched - 1);
    const struct bt_gpu_flight *last = bt_flight_at(stream, stream->launched - 2);
    if (flight->had_idle_start || flight->is_long || !last->timed_from || !last->event)
        return record(stream, START_EVENT, &flight->timed_from);
    flight->timed_from = last->event;
    return BT_CU_SUCCESS;
}

/* UINT64_MAX if the driver does not say. */
static uint64_t time_between(bt_cu_event from, bt_cu_event to)
{
    float milliseconds;
    if (!from || bt_cu.event_elapsed(&milliseconds, from, to) != BT_CU_SUCCESS)
        return UINT64_MAX;
    return (uint64_t)(BT_MAX((double)milliseconds, 0) * BT_MILLISECOND);
}

/* The driver gives only differences. A chain of timed flights starts when its first was issued to
 * an idle stream, or else ends now. */
void bt_read_times(struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight, uint64_t now)
{
    const struct bt_gpu_flight *last = bt_flight_at(stream, stream->landed - 1);
    uint64_t length = time_between(flight->timed_from, flight->event), end = now;
    if (length == UINT64_MAX)
        return;

    uint64_t since_last = flight->had_idle_start || !last->timed_from
                              ? UINT64_MAX
                              : time_between(last->event, flight->event);
    if (flight->had_idle_start)
        end = flight->issued_at + length;
    else if (since_last != UINT64_MAX)
        end = stream->last_time + since_last;
    end = BT_MIN(BT_MAX(end, flight->issued_at + 1), now);

    struct bt_gpu_slot *slot = flight->slot;
    uint64_t earliest = BT_MAX(flight->issued_at, stream->last_time);
    if (slot && slot->done == 0)
        slot->started = BT_MAX(end - BT_MIN(length, end), earliest);
    if (slot)
        slot->ended = end;
    stream->last_time = end;
}
