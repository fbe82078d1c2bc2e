#include "devices/cuda/stream.h"

#include "scheduler/graph/report.h"

/* Of the driver's eight. With seven held, launches of other streams were seen to wait too. */
enum { MAX_HELD_CONNECTIONS = 4 };

static void begin_next(struct bt_gpu_stream *stream)
{
    bt_report_start(bt_slot_at(stream, stream->begun++)->command);
}

bool bt_stream_may_begin(struct bt_gpu_stream *stream, uint64_t index)
{
    if (index != stream->begun || stream->is_halted)
        return index < stream->begun;
    return index == stream->reported || bt_is_settled_to_complete(bt_slot_at(stream, index - 1));
}

void bt_stream_begin(struct bt_gpu_stream *stream)
{
    while (stream->begun < stream->submitted && bt_stream_may_begin(stream, stream->begun)) {
        const struct bt_gpu_slot *slot = bt_slot_at(stream, stream->begun);
        if (!slot->issued && !slot->failure)
            return;
        begin_next(stream);
    }
}

/* The host writes and then reads, and so does a gate. So one of them sees the other. If both do,
 * the command has begun and its gate is shut. A gate says that it is before the next arrives. */
static void begin_what_has_arrived(struct bt_gpu_stream *stream)
{
    struct bt_gpu_mailbox *mailbox = stream->channel.mailbox;
    mailbox->withdrawn = stream->ticket;
    uint64_t arrived = mailbox->arrived;
    for (uint64_t index = stream->reported; index < stream->submitted; index++) {
        const struct bt_gpu_slot *slot = bt_slot_at(stream, index);
        if (!slot->issued || slot->failure || slot->gate > arrived ||
            bt_has_halted(stream, slot->gate))
            return;
        if (index == stream->begun)
            begin_next(stream);
    }
}

void bt_stream_withdraw(struct bt_gpu_stream *stream)
{
    if (stream->begun == stream->submitted || !bt_slot_at(stream, stream->begun)->flights)
        return;

    begin_what_has_arrived(stream);
    for (uint64_t index = stream->begun; index < stream->submitted; index++) {
        struct bt_gpu_slot *slot = bt_slot_at(stream, index);
        *slot = (struct bt_gpu_slot){.command = slot->command};
    }
    for (uint64_t index = stream->landed; index < stream->launched; index++) {
        struct bt_gpu_flight *flight = bt_flight_at(stream, index);
        if (flight->slot && !flight->slot->flights)
            flight->slot = NULL;
    }
    stream->is_draining = true;
}

bool bt_stream_may_block(struct bt_gpu_stream *stream)
{
    if (!stream->long_flights)
        return true;
    atomic_uint *held = &stream->channel.gpu->held_connections;
    for (unsigned seen = *held; !stream->holds_connection && seen < MAX_HELD_CONNECTIONS;)
        stream->holds_connection = atomic_compare_exchange_weak(held, &seen, seen + 1);
    return stream->holds_connection;
}

void bt_stream_publish(struct bt_gpu_stream *stream)
{
    bool is_busy = stream->reported < stream->submitted || stream->landed < stream->launched;
    if (is_busy != bt_stream_is_busy(stream))
        stream->channel.gpu->busy_streams ^= 1ULL << stream->channel.index;
}
