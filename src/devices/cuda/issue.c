#include "devices/cuda/issue.h"

#include "devices/cuda/batch.h"
#include "devices/cuda/events.h"
#include "devices/cuda/helpers.h"
#include "os/clock.h"

enum {
    /* What is in flight cannot be taken back for free, so there is only enough of it to outlast a
     * thread's waking up. */
    MAX_DELAY = 200 * BT_MICROSECOND,
    MIN_FLIGHTS = 2,

    MAX_UNMARKED_FLIGHTS = 8,
    SLOW_TRANSFER = 20 * BT_MICROSECOND, /* gets an event of its own */

    /* An event that can wake a thread interrupts a processor, which may be the one that is polling
     * for it. So only steps of this long get one. */
    SLEEP_TIME = 2 * BT_MILLISECOND,

    SMALL_COPY = 64 << 10,         /* bytes, which any thread has time for */
    MAX_HOLD = 5 * BT_MILLISECOND, /* for which an idle stream gives way to an exclusive job */
};

static unsigned flights_in(const struct bt_gpu_stream *stream)
{
    return stream->launched - stream->landed;
}

static bool has_room(const struct bt_gpu_stream *stream, unsigned count, uint64_t delay)
{
    if (stream->launched + count - BT_MIN(stream->landed, stream->awaited) >= BT_GPU_FLIGHTS)
        return false;
    return flights_in(stream) + count <= MIN_FLIGHTS || stream->delay + delay <= MAX_DELAY;
}

/* The slot before, unless that has been reported. */
static const struct bt_gpu_slot *slot_before(struct bt_gpu_stream *stream, uint64_t index)
{
    return index > stream->reported ? bt_slot_at(stream, index - 1) : NULL;
}

/* The first slot that has more to issue, if those before it let it; or NULL. */
static struct bt_gpu_slot *next_slot(struct bt_gpu_stream *stream)
{
    if (stream->is_draining || stream->is_copying)
        return NULL;
    stream->issuing = BT_MAX(stream->issuing, stream->reported);
    for (; stream->issuing < stream->submitted; stream->issuing++) {
        struct bt_gpu_slot *slot = bt_slot_at(stream, stream->issuing);
        if (slot->failure || (slot->is_interrupted && slot->done < slot->command->units))
            return NULL;
        if (slot->issued < slot->command->units)
            break;
    }
    const struct bt_gpu_slot *before = slot_before(stream, stream->issuing);
    if (stream->issuing == stream->submitted ||
        (stream->is_halted && stream->issuing >= stream->begun) ||
        (before && (before->is_solitary || before->failure ||
                    (before->is_interrupted && !bt_is_settled_to_complete(before)))))
        return NULL;
    return bt_slot_at(stream, stream->issuing);
}

static struct bt_gpu_step plan(const struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot)
{
    struct bt_gpu_step step = {.first = slot->issued};
    bt_work_of(slot)->plan(slot->command->payload, &stream->channel, &step);
    return step;
}

/* ---- Gates ---- */

static bool needs_new_gate(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot)
{
    const struct bt_gpu_slot *before = slot_before(stream, stream->issuing);
    return !slot->issued && before && !bt_is_settled_to_complete(before);
}

/* The gate that is already before the slot's next step, unless it is known to have been open. */
static uint64_t standing_gate(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot)
{
    const struct bt_gpu_slot *owner = slot->issued ? slot : slot_before(stream, stream->issuing);
    return owner && owner->flights && owner->gate > stream->passed_gate ? owner->gate : 0;
}

static bt_cu_result launch_gate(struct bt_gpu_stream *stream, uint64_t ticket)
{
    struct bt_gpu_channel *channel = &stream->channel;
    struct bt_gpu_gate gate = {channel->signals, ticket};
    return bt_cu.launch(channel->gpu->gate, 1, 1, 1, 1, 1, 1, 0, channel->stream, &(void *){&gate},
                        NULL);
}

/* ---- One step ---- */

static bool admit_long_launch(struct bt_gpu_stream *stream, const struct bt_gpu_step *step,
                              uint64_t now)
{
    if (step->awaits_code && bt_exclusive_is_idle(&stream->channel.gpu->exclusive))
        return false;
    bool can_wait =
        stream->priority != BT_HIGH && (!stream->held_since || now < stream->held_since + MAX_HOLD);
    bool has_another = stream->long_flights > 0;
    bool admits = bt_exclusive_admit_launch(&stream->channel.gpu->exclusive, has_another, can_wait);
    if (admits || has_another)
        stream->held_since = 0;
    else if (!stream->held_since)
        stream->held_since = now;
    return admits;
}

static bool may_issue(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot,
                      const struct bt_gpu_step *step, bool may_copy, uint64_t now)
{
    bool is_alone = flights_in(stream) == slot->flights;
    bool is_free = bt_stream_may_begin(stream, stream->issuing) && !standing_gate(stream, slot);
    if (!has_room(stream, 1, step->delay) || (step->is_solitary && !is_alone) ||
        (step->follows_own_steps && slot->flights))
        return false;
    switch (step->kind) {
    case BT_BRIEF_LAUNCH: return bt_stream_may_block(stream);
    case BT_LONG_LAUNCH: return bt_stream_may_block(stream) && admit_long_launch(stream, step, now);
    case BT_TRANSFER: return is_free && !stream->long_flights; /* nothing could halt it */
    default: return is_free && is_alone && (may_copy || step->count <= SMALL_COPY);
    }
}

/* A flight is added before the driver hears of it, and stays if that fails: its gate may be in. */
static struct bt_gpu_flight *add_flight(struct bt_gpu_stream *stream, struct bt_gpu_slot *slot,
                                        const struct bt_gpu_step *step, uint64_t now)
{
    const unsigned *grid = step->kernel.grid;
    struct bt_gpu_flight *flight = bt_flight_at(stream, stream->launched);
    *flight = (struct bt_gpu_flight){.slot = slot,
                                     .count = step->count,
                                     .delay = step->delay,
                                     .duration = step->duration,
                                     .issued_at = now,
                                     .blocks = grid[0] * grid[1] * grid[2],
                                     .resident_blocks = step->resident_blocks,
                                     .is_long = step->kind == BT_LONG_LAUNCH,
                                     .is_timed = slot->command->timed};
    uint64_t start = flights_in(stream) ? BT_LOAD_RELAXED(&stream->expected_end) : now;
    stream->launched++;
    stream->delay += step->delay;
    stream->long_flights += flight->is_long;
    stream->unmarked_flights++;
    BT_STORE_RELAXED(&stream->expected_end, BT_MAX(start, now) + step->duration);

    slot->flights++;
    slot->issued += step->count;
    slot->is_solitary = step->is_solitary;
    slot->measures_bus = step->measures_bus;
    slot->is_sure |= !flight->is_long && !slot->may_stop && slot->issued == slot->command->units;
    slot->may_stop |= flight->is_long;
    return flight;
}

static void give_ticket(struct bt_gpu_stream *stream, struct bt_gpu_slot *slot, bool has_new_gate)
{
    slot->gate = has_new_gate ? ++stream->ticket : standing_gate(stream, slot);
    slot->ticket = ++stream->ticket;
}

static bool may_be_halted(const struct bt_gpu_slot *slot)
{
    return slot->may_stop || slot->gate;
}

/* For the latest flight. It reports if it can and `should`, unless a gate might keep it silent. */
static void address_launch(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot,
                           const struct bt_gpu_step *step, bool should_report)
{
    step->parameter->reports = should_report && step->can_report && !slot->gate;
    if (step->parameter->reports) {
        bt_flight_at(stream, stream->launched - 1)->report = slot->ticket;
        stream->unmarked_flights = 0;
    }
    step->parameter->ticket = slot->ticket;
    step->parameter->signals = stream->channel.signals;
    step->parameter->may_be_halted = may_be_halted(slot);
}

static bt_cu_result call_driver(struct bt_gpu_stream *stream, const struct bt_gpu_slot *slot,
                                struct bt_gpu_step *step)
{
    struct bt_gpu_channel *channel = &stream->channel;
    bool unlocks = step->kind == BT_HOST_TRANSFER && step->count > SMALL_COPY;
    if (unlocks) {
        bt_stream_begin(stream);
        stream->is_copying = true;
        bt_unlock(&stream->lock);
    }
    bt_cu_result result = bt_work_of(slot)->issue(slot->command->payload, channel, step);
    if (unlocks) {
        bt_lock(&stream->lock);
        stream->is_copying = false;
        BT_STORE_RELAXED(&stream->expected_end, bt_now());
    }
    if (result != BT_CU_SUCCESS || !step->parameter)
        return result;

    const struct bt_cu_kernel *k = &step->kernel;
    return bt_cu.launch(k->function, k->grid[0], k->grid[1], k->grid[2], k->block[0], k->block[1],
                        k->block[2], k->shared_bytes, channel->stream, (void **)&step->parameter,
                        NULL);
}

static void issue_step(struct bt_gpu_stream *stream, struct bt_gpu_slot *slot,
                       struct bt_gpu_step *step, uint64_t now)
{
    bool has_new_gate = needs_new_gate(stream, slot);
    bool is_slow =
        step->kind == BT_LONG_LAUNCH || (!step->parameter && step->duration >= SLOW_TRANSFER);
    if (!slot->issued)
        give_ticket(stream, slot, has_new_gate);

    /* The end of what is before must not hide behind this. */
    bt_cu_result result = is_slow ? bt_mark_last_flight(stream, false) : BT_CU_SUCCESS;
    const struct bt_gpu_flight *flight = add_flight(stream, slot, step, now);
    step->ticket = may_be_halted(slot) ? slot->ticket : 0;
    if (step->parameter)
        address_launch(stream, slot, step, true);
    bool is_timed = flight->is_timed && !flight->report; /* by events */
    if (result == BT_CU_SUCCESS && has_new_gate)
        result = launch_gate(stream, slot->gate);
    if (result == BT_CU_SUCCESS && is_timed)
        result = bt_start_timing(stream);
    if (result == BT_CU_SUCCESS)
        result = call_driver(stream, slot, step);
    if (result == BT_CU_SUCCESS &&
        (is_slow || is_timed || stream->unmarked_flights >= MAX_UNMARKED_FLIGHTS))
        result = bt_mark_last_flight(stream, step->is_guess || step->duration >= SLEEP_TIME);
    if (result != BT_CU_SUCCESS)
        slot->failure = bt_gpu_check(stream->channel.gpu, result, "start a command");
}

/* ---- Several at once ---- */

static bool is_whole_and_brief(const struct bt_gpu_slot *slot, const struct bt_gpu_step *step)
{
    return step->kind == BT_BRIEF_LAUNCH && step->parameter &&
           step->count == slot->command->units && (!slot->command->timed || step->can_report);
}

/* Starts with a step that has been planned. Returns how many commands it issued. */
static unsigned issue_batch(struct bt_gpu_stream *stream, const struct bt_gpu_step *first,
                            uint64_t now)
{
    struct bt_gpu_step steps[BT_MAX_BATCH];
    unsigned count = 0, most = bt_batch_size(stream->submitted - stream->issuing);
    if (stream->issuing < stream->begun ||
        needs_new_gate(stream, bt_slot_at(stream, stream->issuing)) ||
        standing_gate(stream, bt_slot_at(stream, stream->issuing)))
        return 0;
    for (uint64_t delay = 0; count < most; count++) {
        const struct bt_gpu_slot *slot = bt_slot_at(stream, stream->issuing + count);
        steps[count] = count ? plan(stream, slot) : *first;
        if (!is_whole_and_brief(slot, &steps[count]) ||
            !has_room(stream, count + 1, delay += steps[count].delay))
            break;
    }
    if (!(count = bt_batch_size(count)))
        return 0;

    uint64_t start = stream->issuing;
    for (unsigned i = 0; i < count; i++, stream->issuing++) {
        struct bt_gpu_slot *slot = bt_slot_at(stream, stream->issuing);
        give_ticket(stream, slot, false);
        add_flight(stream, slot, &steps[i], now);
        address_launch(stream, slot, &steps[i], slot->command->timed || i + 1 == count);
    }
    bt_cu_result result = bt_launch_batch(stream, steps, count);
    if (result == BT_CU_SUCCESS && stream->unmarked_flights)
        result = bt_mark_last_flight(stream, false);
    cl_int failure = bt_gpu_check(stream->channel.gpu, result, "start commands");
    for (unsigned i = 0; i < count && failure; i++)
        bt_slot_at(stream, start + i)->failure = failure;
    return count;
}

void bt_stream_issue(struct bt_gpu_stream *stream, bool may_copy)
{
    for (struct bt_gpu_slot *slot; (slot = next_slot(stream));) {
        uint64_t now = bt_now();
        struct bt_gpu_step step = plan(stream, slot);
        if (!may_issue(stream, slot, &step, may_copy, now))
            break;
        if (!is_whole_and_brief(slot, &step) || !issue_batch(stream, &step, now))
            issue_step(stream, slot, &step, now);
        may_copy &= step.kind != BT_HOST_TRANSFER;
        stream->issued_at = bt_now();
        bt_stream_begin(stream);
    }
}
