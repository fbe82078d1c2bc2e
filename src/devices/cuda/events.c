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
    if ((can_sleep || flight->timed_from) && !bt_stream_may_block(stream)) {
        can_sleep = false;
        flight->timed_from = NULL;
    }
    bt_cu_result result = record(stream,
                                 (can_sleep ? BT_CU_EVENT_BLOCKING_SYNC : 0) |
                                     (flight->timed_from ? 0 : BT_CU_EVENT_DISABLE_TIMING),
                                 &flight->event);
    flight->alarm = can_sleep ? flight->event : NULL;
    stream->unmarked_flights = 0;
    return result;
}

bt_cu_result bt_add_alarm(struct bt_gpu_stream *stream)
{
    return record(stream, BT_CU_EVENT_BLOCKING_SYNC | BT_CU_EVENT_DISABLE_TIMING,
                  &bt_flight_at(stream, stream->launched - 1)->alarm);
}

bt_cu_result bt_start_timing(struct bt_gpu_stream *stream)
{
    return record(stream, START_EVENT, &bt_flight_at(stream, stream->launched - 1)->timed_from);
}

/* The offset is moved as little as keeps the launch between its issue and now. */
static uint64_t read_report(struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight,
                            uint64_t earliest, uint64_t now, uint64_t *length)
{
    const struct bt_gpu_times *times =
        &stream->channel.mailbox->times[flight->report % BT_GPU_TICKETS];
    uint64_t start = times->start, end = times->end;
    *length = end > start ? end - start : 0;
    uint64_t on_host = start + stream->timer_offset;
    if ((int64_t)(now - on_host) < (int64_t)*length)
        on_host = now - *length;
    if ((int64_t)(on_host - earliest) < 0)
        on_host = earliest;
    stream->timer_offset = on_host - start;
    return on_host;
}

/* Events give only a length, which is counted from the earliest moment that it could have begun. */
void bt_read_times(struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight, uint64_t now)
{
    uint64_t start = BT_MAX(flight->issued_at, stream->last_time), length = 0;
    float milliseconds;
    if (flight->report)
        start = read_report(stream, flight, start, now, &length);
    else if (!flight->timed_from) /* it had no connection for the event at its end */
        length = now - BT_MIN(start, now);
    else if (flight->event &&
             bt_cu.event_elapsed(&milliseconds, flight->timed_from, flight->event) == BT_CU_SUCCESS)
        length = (uint64_t)(BT_MAX((double)milliseconds, 0) * BT_MILLISECOND);

    stream->last_time = BT_MIN(start + length, now);
    if (flight->slot && flight->slot->done == 0)
        flight->slot->started = BT_MIN(start, now);
    if (flight->slot)
        flight->slot->ended = stream->last_time;
}
