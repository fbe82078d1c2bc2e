#include "devices/cuda/transfer.h"

#include "devices/cuda/helpers.h"
#include "devices/cuda/memory.h"
#include "devices/cuda/staging.h"
#include "util/atomic.h"

#include <string.h>

/* A step is some 0.1 to 2 ms. Paces are in picoseconds a byte. */
enum {
    BUS_STEP = 32 << 20,
    DEVICE_STEP = 64 << 20,
    DEVICE_PACE = 1,
    FASTEST_BUS_PACE = 15,
    MIN_MEASURED_SIZE = 1 << 20,
    START_TIME = 3000,
    MAX_ROWS = 65535,
};

enum { WIDE_UNIT = 16, SMALL_FILL = 64 << 10, FILL_BLOCK = 256 };

/* Buses differ fivefold. The pace errs on the fast side and grows slowly, or a waiting thread would
 * sleep past the end. */
static uint64_t bus_pace(const struct bt_gpu *gpu)
{
    return BT_MAX(BT_LOAD_RELAXED(&gpu->bus_pace), FASTEST_BUS_PACE);
}

void bt_gpu_note_bus_time(struct bt_gpu *gpu, uint64_t bytes, uint64_t nanoseconds)
{
    if (bytes >= MIN_MEASURED_SIZE)
        BT_STORE_RELAXED(&gpu->bus_pace, BT_MIN(nanoseconds * 950 / bytes, bus_pace(gpu) * 5 / 4));
}

static void size_step(const struct bt_gpu *gpu, struct bt_gpu_step *step, const struct bt_box *box,
                      bool is_on_device, bool needs_host)
{
    step->count = bt_box_volume(box);
    step->kind = needs_host ? BT_HOST_TRANSFER : BT_TRANSFER;
    step->delay = step->duration =
        START_TIME + step->count * (is_on_device ? DEVICE_PACE : bus_pace(gpu)) / 1000;
}

/* ---- Copies. Pageable memory is staged by the calling thread, here or in the driver. ---- */

static struct bt_box box_of_copy(const struct bt_copy *copy, const struct bt_gpu *gpu,
                                 uint64_t first, uint64_t limit)
{
    bool takes_rows = BT_MAX(copy->to.row_pitch, copy->from.row_pitch) <= gpu->max_pitch;
    return bt_next_box(copy->region.size, first, limit, takes_rows ? MAX_ROWS : 1, 1);
}

static void plan_copy(void *payload, const struct bt_gpu_channel *channel, struct bt_gpu_step *step)
{
    const struct bt_copy *copy = payload;
    int to = bt_gpu_memory_type(copy->to.address), from = bt_gpu_memory_type(copy->from.address);
    bool is_on_device = to == BT_CU_MEMORYTYPE_DEVICE && from == BT_CU_MEMORYTYPE_DEVICE;
    bool is_on_host = to != BT_CU_MEMORYTYPE_DEVICE && from != BT_CU_MEMORYTYPE_DEVICE;
    struct bt_box box =
        box_of_copy(copy, channel->gpu, step->first, is_on_device ? DEVICE_STEP : BUS_STEP);
    size_step(channel->gpu, step, &box, is_on_device, !to || !from || is_on_host);
    step->measures_bus = step->kind == BT_TRANSFER && !is_on_device && box.size[1] == 1;
}

static struct bt_cu_endpoint endpoint_at(const char *address, size_t pitch)
{
    if (bt_gpu_memory_type(address) == BT_CU_MEMORYTYPE_DEVICE)
        return (struct bt_cu_endpoint){
            .memory_type = BT_CU_MEMORYTYPE_UNIFIED, .device = address, .pitch = pitch};
    return (struct bt_cu_endpoint){
        .memory_type = BT_CU_MEMORYTYPE_HOST, .host = address, .pitch = pitch};
}

static bt_cu_result copy_row(struct bt_gpu_channel *channel, char *to, const char *from,
                             const struct bt_gpu_step *step)
{
    bt_cu_result result;
    if (step->kind == BT_HOST_TRANSFER) {
        bool is_write = bt_gpu_memory_type(to) == BT_CU_MEMORYTYPE_DEVICE;
        if ((is_write || bt_gpu_memory_type(from) == BT_CU_MEMORYTYPE_DEVICE) &&
            bt_stage_copy(channel->gpu, to, from, step->count, is_write, &result))
            return result;
    }
    return bt_cu.copy(to, from, step->count, channel->stream);
}

static bt_cu_result issue_copy(void *payload, struct bt_gpu_channel *channel,
                               const struct bt_gpu_step *step)
{
    const struct bt_copy *copy = payload;
    struct bt_box box = box_of_copy(copy, channel->gpu, step->first, step->count);
    char *to = bt_address_in(&copy->to, box.start), *from = bt_address_in(&copy->from, box.start);
    if (box.size[1] == 1)
        return to == from ? BT_CU_SUCCESS : copy_row(channel, to, from, step);

    struct bt_cu_copy_2d rows = {.from = endpoint_at(from, copy->from.row_pitch),
                                 .to = endpoint_at(to, copy->to.row_pitch),
                                 .width = box.size[0],
                                 .height = box.size[1]};
    return bt_cu.copy_2d(&rows, channel->stream);
}

const struct bt_gpu_work bt_gpu_copy = {
    .base.flags = BT_WORK_COUNTS_UNITS, .plan = plan_copy, .issue = issue_copy};

/* ---- Fills ---- */

/* A long row is cut so that all but its ends is in wide units. */
static void plan_fill(void *payload, const struct bt_gpu_channel *channel, struct bt_gpu_step *step)
{
    const struct bt_fill *fill = payload;
    int type = bt_gpu_memory_type(fill->to.address);
    bool is_on_device = type == BT_CU_MEMORYTYPE_DEVICE;
    struct bt_box box = bt_next_box(fill->region.size, step->first,
                                    is_on_device ? DEVICE_STEP : BUS_STEP, MAX_ROWS, 1);
    size_t head = -(uintptr_t)bt_address_in(&fill->to, box.start) % WIDE_UNIT;
    if (box.size[1] == 1 && box.size[0] > SMALL_FILL)
        box.size[0] = head ? head : box.size[0] - box.size[0] % WIDE_UNIT;
    size_step(channel->gpu, step, &box, is_on_device, !type);
}

static void fill_on_host(const struct bt_gpu_fill *job, const struct bt_box *box)
{
    for (size_t row = 0; row < box->size[1]; row++)
        for (size_t at = 0; at < box->size[0]; at += sizeof job->pattern)
            memcpy(job->to + row * job->row_pitch + at, job->pattern,
                   BT_MIN(sizeof job->pattern, box->size[0] - at));
}

static bt_cu_result issue_fill(void *payload, struct bt_gpu_channel *channel,
                               const struct bt_gpu_step *step)
{
    const struct bt_fill *fill = payload;
    struct bt_box box = bt_next_box(fill->region.size, step->first, step->count, MAX_ROWS, 1);
    struct bt_gpu_fill job = {.to = bt_address_in(&fill->to, box.start),
                              .row_pitch = box.size[1] > 1 ? fill->to.row_pitch : 0};
    for (size_t i = 0; i < sizeof job.pattern; i++)
        job.pattern[i] = fill->pattern[(box.start[0] + i) % sizeof job.pattern];
    if (step->kind == BT_HOST_TRANSFER) {
        fill_on_host(&job, &box);
        return BT_CU_SUCCESS;
    }

    job.unit = ((uintptr_t)job.to | job.row_pitch | box.size[0]) % WIDE_UNIT ? 1 : WIDE_UNIT;
    job.row_units = box.size[0] / job.unit;
    return bt_cu.launch(channel->gpu->fill, bt_divide_up(job.row_units, FILL_BLOCK), box.size[1], 1,
                        FILL_BLOCK, 1, 1, 0, channel->stream, &(void *){&job}, NULL);
}

const struct bt_gpu_work bt_gpu_fill = {
    .base.flags = BT_WORK_COUNTS_UNITS, .plan = plan_fill, .issue = issue_fill};

/* ---- Prefetches of managed memory, in which the driver may keep the calling thread busy ---- */

static void plan_prefetch(void *payload, const struct bt_gpu_channel *channel,
                          struct bt_gpu_step *step)
{
    const struct bt_prefetch *prefetch = payload;
    struct bt_box box = {.size = {BT_MIN(prefetch->size - step->first, BUS_STEP), 1, 1}};
    size_step(channel->gpu, step, &box, false, true);
}

static bt_cu_result issue_prefetch(void *payload, struct bt_gpu_channel *channel,
                                   const struct bt_gpu_step *step)
{
    const struct bt_prefetch *prefetch = payload;
    return bt_cu.prefetch(prefetch->start + step->first, step->count,
                          prefetch->to_host ? BT_CU_DEVICE_CPU : channel->gpu->handle,
                          channel->stream);
}

const struct bt_gpu_work bt_gpu_prefetch = {.plan = plan_prefetch, .issue = issue_prefetch};
