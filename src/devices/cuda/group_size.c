#include "devices/cuda/group_size.h"

#include "abi/gpu.h"

enum { USUAL_SIZE = 256, MIN_SIZE = 64, MIN_WIDTH = 8, BLOCKS_PER_MULTIPROCESSOR = 2 };

/* Smaller where the range would otherwise leave multiprocessors idle. */
static uint32_t size_to_aim_for(const struct bt_device *device, const struct bt_range *range)
{
    size_t items = 1;
    for (int i = 0; i < 3; i++)
        items = bt_saturating_mad(items, range->global_size[i], 0);
    uint32_t size = USUAL_SIZE;
    while (size > MIN_SIZE && items / size < (size_t)device->unit_count * BLOCKS_PER_MULTIPROCESSOR)
        size /= 2;
    return size;
}

/* Whole warps if there are any. */
static uint32_t best_divisor(uint64_t extent, uint32_t limit)
{
    for (uint32_t size = limit - limit % BT_WARP_SIZE; size > 0; size -= BT_WARP_SIZE)
        if (extent % size == 0)
            return size;
    while (extent % limit)
        limit--;
    return limit;
}

/* Narrower than a warp, if otherwise more than an eighth of the threads would have no work-item. */
static uint32_t least_wasteful(uint64_t extent, uint32_t width)
{
    while (width > MIN_WIDTH && width % 2 == 0 && bt_round_up(extent, width) - extent > extent / 8)
        width /= 2;
    return width;
}

void bt_gpu_choose_local_size(const struct bt_device *device, const struct bt_routine *routine,
                              bool for_application, struct bt_range *range)
{
    const struct bt_kernel_info *info = routine->info;
    const uint64_t *global = range->global_size;
    bool may_be_short =
        info->traits & BT_KERNEL_NON_UNIFORM || !(for_application || bt_sees_groups(info));
    uint32_t room = size_to_aim_for(device, range);

    /* Neighbouring rows often share data, so a group is a tile. */
    uint64_t rows = BT_MIN(global[1], room) * BT_MIN(global[2], room);
    uint32_t width = bt_round_up(bt_divide_up(room, rows), BT_WARP_SIZE);
    const uint64_t limits[] = {
        may_be_short && rows > 1 && width < global[0] ? least_wasteful(global[0], width) : width,
        room, device->description->limits.group_depth};
    for (int i = 0; i < 3; i++) {
        uint32_t limit = BT_MIN(BT_MIN(limits[i], room), global[i]);
        range->local_size[i] =
            may_be_short || limit == global[i] ? limit : best_divisor(global[i], limit);
        room /= range->local_size[i];
    }
}
