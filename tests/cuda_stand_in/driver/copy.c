/* Copies and fills, whose ranges are checked when they are asked for and again when they run. */
#include "driver/state.h"
#include "regions.h"

struct side {
    uint64_t address, pitch;
    bool is_pageable;
};

struct transfer {
    struct work work;
    struct side to, from;
    size_t width, height;
    bool is_fill;
    unsigned char value;
};

static bool is_reachable(const struct transfer *transfer, const struct side *side)
{
    struct region region;
    size_t size = bt_saturating_mad(transfer->height - 1, side->pitch, transfer->width);
    return side->is_pageable ||
           (region_find(side->address, &region) && region_holds(&region, side->address, size));
}

static bool is_valid(const struct transfer *transfer)
{
    return is_reachable(transfer, &transfer->to) &&
           (transfer->is_fill || is_reachable(transfer, &transfer->from));
}

static int run(struct work *work, BT_UNUSED bt_cu_stream stream)
{
    const struct transfer *transfer = (struct transfer *)work;
    if (!is_valid(transfer)) {
        explain("memory was freed before a copy or fill of it");
        return ILLEGAL_ADDRESS;
    }
    for (size_t y = 0; y < transfer->height; y++) {
        char *to = backing_of(transfer->to.address + y * transfer->to.pitch);
        if (transfer->is_fill)
            memset(to, transfer->value, transfer->width);
        else
            memmove(to, backing_of(transfer->from.address + y * transfer->from.pitch),
                    transfer->width);
    }
    return 0;
}

static int submit(struct transfer transfer, bt_cu_stream stream)
{
    TRY(check_stream(&stream));
    if (!transfer.width || !transfer.height)
        return 0;
    REQUIRE(is_valid(&transfer), INVALID_VALUE);
    struct transfer *work = NEW(struct transfer);
    *work = transfer;
    work->work.run = run;
    uint64_t place = stream_submit(stream, &work->work);
    return transfer.to.is_pageable || transfer.from.is_pageable ? stream_wait(stream, place) : 0;
}

static struct side side_at(uint64_t address, size_t pitch)
{
    bool is_pageable =
        address && address < DEVICE_BIT && !region_find(address, &(struct region){0});
    return (struct side){address, pitch, is_pageable};
}

bt_cu_result cuMemcpyAsync(void *to, const void *from, size_t size, bt_cu_stream stream)
{
    TRY(check_fallible());
    struct transfer transfer = {.to = side_at((uintptr_t)to, 0),
                                .from = side_at((uintptr_t)from, 0),
                                .width = size,
                                .height = 1};
    return submit(transfer, stream);
}

static int read_endpoint(const struct bt_cu_copy_2d *copy, const struct bt_cu_endpoint *end,
                         struct side *side)
{
    int type = end->memory_type;
    uint64_t base = (uintptr_t)(type == BT_CU_MEMORYTYPE_HOST ? end->host : end->device);
    *side = side_at(base + end->y * end->pitch + end->x, end->pitch);
    REQUIRE(end->pitch <= INT32_MAX && (copy->height <= 1 || end->pitch >= end->x + copy->width),
            INVALID_VALUE);
    switch (type) {
    case BT_CU_MEMORYTYPE_HOST: return base & DEVICE_BIT ? INVALID_VALUE : 0;
    case BT_CU_MEMORYTYPE_DEVICE: return side->is_pageable ? INVALID_VALUE : 0;
    case BT_CU_MEMORYTYPE_UNIFIED: return 0;
    default: return INVALID_VALUE;
    }
}

bt_cu_result cuMemcpy2DAsync_v2(const struct bt_cu_copy_2d *copy, bt_cu_stream stream)
{
    TRY(check_fallible());
    struct transfer transfer = {.width = copy->width, .height = copy->height};
    TRY(read_endpoint(copy, &copy->to, &transfer.to));
    TRY(read_endpoint(copy, &copy->from, &transfer.from));
    return submit(transfer, stream);
}

bt_cu_result cuMemsetD8Async(void *to, unsigned char value, size_t size, bt_cu_stream stream)
{
    TRY(check_fallible());
    struct transfer transfer = {
        .to.address = (uintptr_t)to, .width = size, .height = 1, .is_fill = true, .value = value};
    return submit(transfer, stream);
}
