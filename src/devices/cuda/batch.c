/* Making a graph takes as long as forty launches. So a stream keeps one of each size, and changes
 * its nodes, which leaves the launches of it that are in flight as they were. */
#include "devices/cuda/batch.h"

_Static_assert(BT_MAX_BATCH <= BT_COUNT((struct bt_gpu_batch){0}.nodes), "each has a node");

unsigned bt_batch_size(unsigned available)
{
    unsigned size = BT_MAX_BATCH;
    while (size > available)
        size /= 2;
    return size >= BT_MIN_BATCH ? size : 0;
}

static const struct bt_cu_kernel *kernel_of(struct bt_gpu_step *step)
{
    step->kernel.parameters = (void **)&step->parameter;
    return &step->kernel;
}

static void discard(struct bt_gpu_batch *batch)
{
    if (batch->exec)
        bt_cu.graph_exec_destroy(batch->exec);
    if (batch->graph)
        bt_cu.graph_destroy(batch->graph);
    *batch = (struct bt_gpu_batch){0};
}

static bt_cu_result make(struct bt_gpu_batch *batch, struct bt_gpu_step *steps, unsigned count)
{
    bt_cu_result result = bt_cu.graph_create(&batch->graph, 0);
    for (unsigned i = 0; i < count && result == BT_CU_SUCCESS; i++)
        result = bt_cu.graph_add(&batch->nodes[i], batch->graph, i ? &batch->nodes[i - 1] : NULL,
                                 i > 0, kernel_of(&steps[i]));
    return result ? result : bt_cu.graph_instantiate(&batch->exec, batch->graph, 0);
}

static bt_cu_result update(struct bt_gpu_batch *batch, struct bt_gpu_step *steps, unsigned count)
{
    bt_cu_result result = BT_CU_SUCCESS;
    for (unsigned i = 0; i < count && result == BT_CU_SUCCESS; i++)
        result = bt_cu.graph_update(batch->exec, batch->nodes[i], kernel_of(&steps[i]));
    return result;
}

bt_cu_result bt_launch_batch(struct bt_gpu_stream *stream, struct bt_gpu_step *steps,
                             unsigned count)
{
    struct bt_gpu_batch *batch = &stream->batches[__builtin_ctz(count / BT_MIN_BATCH)];
    unsigned unloads = stream->channel.gpu->unloads;
    if (batch->unloads != unloads) /* its nodes may name code that is gone */
        discard(batch);

    bt_cu_result result = batch->exec ? update(batch, steps, count) : make(batch, steps, count);
    result = result ? result : bt_cu.graph_launch(batch->exec, stream->channel.stream);
    if (result != BT_CU_SUCCESS)
        discard(batch);
    batch->unloads = unloads;
    return result;
}
