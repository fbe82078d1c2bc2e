#include "devices/cuda/advance.h"

#include "devices/cuda/events.h"
#include "devices/cuda/issue.h"
#include "devices/cuda/transfer.h"
#include "os/clock.h"
#include "scheduler/graph/report.h"
#include "util/log.h"

enum { REPORT_TIME = 100 * BT_MICROSECOND };

/* ---- Flights that are over ---- */

/* Without an alarm, it ended at some time since the last look. Taking the latest would let a thread
 * that has overslept the end expect it as late again. */
static uint64_t duration_of(const struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight,
                            uint64_t now)
{
    uint64_t start = BT_MAX(flight->issued_at, stream->landed_at);
    uint64_t unwatched = flight->alarm ? 0 : now - BT_MAX(start, stream->seen_busy_at);
    return now - start - unwatched / 2;
}

static void land_in_slot(struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight,
                         uint64_t now)
{
    struct bt_gpu_slot *slot = flight->slot;
    slot->flights--;
    if (slot->failure)
        return;
    if (bt_has_halted(stream, slot->gate)) {
        slot->issued = 0;
        return;
    }

    stream->passed_gate = BT_MAX(stream->passed_gate, slot->gate);
    const struct bt_gpu_mailbox *mailbox = stream->channel.mailbox;
    if (mailbox->failed == slot->ticket && mailbox->fault.notes) {
        slot->failure = CL_KERNEL_FAULT_EXT;
    } else if (mailbox->failed == slot->ticket) {
        bt_log("a kernel recursed beyond %d KiB of stack or %d calls",
               BT_GPU_RECURSION_STACK_SIZE >> 10, BT_MAX_CALL_DEPTH);
        slot->failure = CL_OUT_OF_RESOURCES;
    } else if (bt_has_halted(stream, slot->ticket)) {
        slot->failure = CL_CANCELLED_EXT;
    } else {
        slot->duration += duration_of(stream, flight, now);
        slot->done += flight->count;
    }
}

static void land(struct bt_gpu_stream *stream, uint64_t now)
{
    const struct bt_gpu_flight *flight = bt_flight_at(stream, stream->landed);
    if (flight->slot)
        land_in_slot(stream, flight, now);
    if (flight->is_long)
        bt_exclusive_retire_launch(&stream->channel.gpu->exclusive);
    stream->long_flights -= flight->is_long;
    stream->delay -= flight->delay;
    stream->landed_at = now;
    if (stream->holds_connection && !stream->long_flights) {
        stream->holds_connection = false;
        stream->channel.gpu->held_connections--;
    }
    if (++stream->landed == stream->launched && stream->is_draining) {
        stream->is_draining = false;
        stream->issuing = stream->reported;
    }
}

/* The GPU has stopped for good, and touches no memory any more. */
static void fail_all(struct bt_gpu_stream *stream)
{
    for (uint64_t index = stream->reported; index < stream->submitted; index++) {
        struct bt_gpu_slot *slot = bt_slot_at(stream, index);
        if (slot->done < slot->command->units && !slot->failure)
            slot->failure = CL_OUT_OF_RESOURCES;
    }
    while (stream->landed < stream->launched)
        land(stream, 0);
}

static void land_up_to(struct bt_gpu_stream *stream, uint64_t last)
{
    uint64_t now = bt_now(), end = now;
    while (stream->landed <= last) {
        const struct bt_gpu_flight *flight = bt_flight_at(stream, stream->landed);
        if (flight->is_timed)
            bt_read_times(stream, flight, now);
        else if (flight->is_long) /* of another queue, and longer than anyone knows */
            stream->last_time = now;
        land(stream, now);
    }
    for (uint64_t index = stream->landed; index < stream->launched; index++)
        end += bt_flight_at(stream, index)->duration;
    BT_STORE_RELAXED(&stream->expected_end, end);
}

/* The first flight whose end shows; or else the last. */
static uint64_t next_to_show(struct bt_gpu_stream *stream)
{
    uint64_t index = stream->landed;
    while (index + 1 < stream->launched && !bt_flight_at(stream, index)->event &&
           !bt_flight_at(stream, index)->report)
        index++;
    return index;
}

static bool has_reported(const struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight)
{
    return flight->report && flight->report <= stream->channel.mailbox->finished;
}

/* Whether there is nothing to ask the driver yet. A report that is late may never come. */
static bool awaits_report(struct bt_gpu_stream *stream)
{
    const struct bt_gpu_flight *flight = bt_flight_at(stream, next_to_show(stream));
    return flight->report && !has_reported(stream, flight) &&
           bt_now() < BT_MAX(flight->issued_at, stream->landed_at) + REPORT_TIME;
}

/* Returns false if the GPU has failed. */
static bool land_what_is_over(struct bt_gpu_stream *stream)
{
    while (stream->landed < stream->launched && !awaits_report(stream)) {
        uint64_t last = next_to_show(stream);
        const struct bt_gpu_flight *flight = bt_flight_at(stream, last);
        bt_cu_result result = has_reported(stream, flight) ? BT_CU_SUCCESS
                              : flight->event ? bt_cu.event_query(flight->event)
                                              : bt_cu.stream_query(stream->channel.stream);
        if (result == BT_CU_ERROR_NOT_READY) {
            stream->seen_busy_at = bt_now();
            break;
        }
        if (bt_gpu_check(stream->channel.gpu, result, "finish a command") != CL_SUCCESS)
            return false;
        while (last + 1 < stream->launched && has_reported(stream, bt_flight_at(stream, last + 1)))
            last++;
        land_up_to(stream, last);
    }
    return true;
}

/* ---- Commands that are over ---- */

/* CL_RUNNING until it is over. */
static cl_int status_of(const struct bt_gpu_slot *slot)
{
    if (slot->flights)
        return CL_RUNNING;
    if (slot->failure || slot->done == slot->command->units)
        return slot->failure;
    return slot->is_interrupted ? CL_CANCELLED_EXT : CL_RUNNING;
}

static void halt(struct bt_gpu_stream *stream, cl_int status)
{
    stream->is_halted = true;
    for (uint64_t index = stream->reported; index < stream->begun; index++) {
        assert(status != CL_CANCELLED_EXT); /* (1) */
        bt_slot_at(stream, index)->failure = status;
    }
}

static void report_next(struct bt_gpu_stream *stream, cl_int status)
{
    struct bt_gpu_slot slot = *bt_slot_at(stream, stream->reported);
    const struct bt_gpu_work *work = bt_work_of(&slot);
    void *payload = slot.command->payload;
    if (slot.is_solitary) {
        bt_unlock(&stream->lock);
        work->conclude(payload, &stream->channel, status);
        bt_lock(&stream->lock);
    }
    stream->reported++;
    BT_STORE_RELAXED(&stream->head_since, stream->landed_at);
    if (status != CL_COMPLETE)
        halt(stream, status);

    bt_unlock(&stream->lock);
    if (status == CL_COMPLETE && work->note_duration)
        work->note_duration(payload, slot.duration);
    if (status == CL_COMPLETE && slot.measures_bus)
        bt_gpu_note_bus_time(stream->channel.gpu, slot.done, slot.duration);
    bt_report_end(slot.command, (struct bt_outcome){status, slot.done, slot.started, slot.ended});
    bt_lock(&stream->lock);
}

/* Returns whether there was any. */
static bool report_what_is_over(struct bt_gpu_stream *stream)
{
    uint64_t before = stream->reported;
    stream->is_reporting = true;
    for (cl_int status;;) {
        bt_stream_begin(stream);
        if (stream->reported == stream->begun ||
            (status = status_of(bt_slot_at(stream, stream->reported))) == CL_RUNNING)
            break;
        report_next(stream, status);
    }
    stream->is_reporting = false;
    return stream->reported > before;
}

static void ask_driver(struct bt_gpu_stream *stream, bool may_copy)
{
    bool has_issued_all = stream->reported == stream->submitted ||
                          bt_slot_at(stream, stream->submitted - 1)->issued ==
                              bt_slot_at(stream, stream->submitted - 1)->command->units;
    if (has_issued_all && !stream->is_draining && stream->landed < stream->launched &&
        awaits_report(stream))
        return;

    bool has_entered = bt_gpu_enter(stream->channel.gpu);
    bool is_sound = has_entered && land_what_is_over(stream);
    if (is_sound) {
        bt_stream_begin(stream);
        bt_stream_issue(stream, may_copy);
    }
    if (has_entered)
        bt_gpu_leave();
    if (!is_sound)
        fail_all(stream);
}

bool bt_stream_advance(struct bt_gpu_stream *stream, bool insists, bool may_copy)
{
    if (insists)
        bt_lock(&stream->lock);
    else if (!bt_try_lock(&stream->lock))
        return false;

    uint64_t before = stream->launched + stream->landed + stream->reported;
    if (!stream->is_copying)
        ask_driver(stream, may_copy);
    /* What those ends have unblocked was left for this thread, to issue together. */
    if (!stream->is_copying && !stream->is_reporting && report_what_is_over(stream) &&
        !stream->is_copying && stream->issuing < stream->submitted)
        ask_driver(stream, false);
    bool has_moved = stream->launched + stream->landed + stream->reported != before;
    bt_stream_publish(stream);
    bt_unlock(&stream->lock);
    return has_moved;
}
