#include "devices/cuda/assignment.h"

#include "devices/cuda/stream.h"

enum { FEW = 8 };

/* The streams of a priority lie between its entry and the next. */
static const unsigned first_stream[BT_PRIORITIES + 1] = {BT_GPU_MIGRATIONS + 1, 1 + FEW,
                                                         BT_GPU_STREAMS - FEW, BT_GPU_STREAMS};

enum bt_priority bt_gpu_priority_of_stream(unsigned index)
{
    if (index == BT_GPU_MIGRATIONS || index >= first_stream[BT_HIGH])
        return BT_HIGH;
    return index >= first_stream[BT_MEDIUM] ? BT_MEDIUM : BT_LOW;
}

/* Of two that are busy, the one that has been at its command for longer may be at it for ever. */
static bool is_better(const struct bt_gpu_stream *stream, const struct bt_gpu_stream *other)
{
    bool is_busy = bt_stream_is_busy(stream);
    if (is_busy != bt_stream_is_busy(other))
        return !is_busy;
    return is_busy ? BT_LOAD_RELAXED(&stream->head_since) > BT_LOAD_RELAXED(&other->head_since)
                   : stream->queues < other->queues;
}

struct bt_executor *bt_gpu_take_executor(const struct bt_device *device, enum bt_priority priority)
{
    struct bt_gpu_stream *streams = bt_gpu_of(device)->streams;
    for (;;) {
        struct bt_gpu_stream *best = &streams[first_stream[priority]];
        unsigned queues = best->queues;
        for (unsigned i = first_stream[priority] + 1; i < first_stream[priority + 1]; i++) {
            unsigned before = streams[i].queues;
            if (is_better(&streams[i], best)) {
                best = &streams[i];
                queues = before;
            }
        }
        if (atomic_compare_exchange_weak(&best->queues, &queues, queues + 1))
            return &best->executor;
    }
}

void bt_gpu_return_executor(struct bt_executor *executor)
{
    bt_stream_of(executor)->queues--;
}

bool bt_gpu_is_contended(struct bt_executor *executor)
{
    return bt_stream_of(executor)->queues > 1 && bt_stream_is_busy(bt_stream_of(executor));
}
