/* Vectors run along x, so rows should be long and made of whole vectors. Against that, each worker
 * should get several groups, so that they all finish at about the same time.
 */
#include "devices/cpu/group_size.h"

enum {
    NARROW_VECTOR = 16,
    WIDE_VECTOR = 64,
    MAX_ITEMS = 1024,
    MAX_SHARING_ITEMS = 256, /* what kernels written for GPUs size their local arrays for */
    GROUPS_FOR_EACH_UNIT = 8,
};

/* The largest multiple of `step`, up to `most`, that divides `size`; 0 if there is none. */
static uint32_t largest_divisor(uint64_t size, uint32_t step, uint32_t most)
{
    if (size % step != 0)
        return 0;
    uint64_t steps = size / step;
    uint32_t count = BT_MIN(most / step, steps);
    while (count > 1 && steps % count != 0)
        count--;
    return count * step;
}

static uint64_t items_for_each_unit(const struct bt_group_request *request)
{
    uint64_t items = 1;
    for (int i = 0; i < 3; i++)
        items *= BT_MIN(request->global_size[i], 1 << 20);

    return items / request->unit_count;
}

static uint32_t wanted_items(const struct bt_group_request *request, uint32_t most)
{
    uint64_t share = items_for_each_unit(request);
    if (share < WIDE_VECTOR)
        return NARROW_VECTOR;
    uint64_t vectors = share / GROUPS_FOR_EACH_UNIT / WIDE_VECTOR;
    return BT_MIN(BT_MAX(vectors, 1) * WIDE_VECTOR, most);
}

static uint32_t choose_row(uint64_t width, uint32_t wanted, uint32_t most, bool may_be_short)
{
    if (width <= wanted)
        return width;

    /* Equal groups are worth a shorter row: code can be specialised to their size. */
    uint32_t row = largest_divisor(width, WIDE_VECTOR, wanted);
    if (row && row >= wanted / 4)
        return row;
    if (may_be_short)
        return wanted;

    row = largest_divisor(width, NARROW_VECTOR, wanted);
    if (!row)
        row = largest_divisor(width, 1, wanted);
    return row >= NARROW_VECTOR / 2 ? row : largest_divisor(width, 1, most);
}

static bool wants_columns(const struct bt_group_request *request)
{
    return request->code && request->code->prefers_columns &&
           request->global_size[1] >= NARROW_VECTOR;
}

/* A kernel that loops may run several rows side by side. */
static uint32_t wanted_rows(const struct bt_group_request *request, uint32_t items)
{
    uint32_t rows = request->loops ? BT_JAMMED_ROWS : 1;
    while (rows > 1 && (request->global_size[1] % rows != 0 || items < rows * WIDE_VECTOR))
        rows /= 2;
    return rows;
}

static void choose(const struct bt_group_request *request, uint32_t most, uint32_t local_size[3])
{
    uint32_t wanted = wanted_items(request, most);
    if (wants_columns(request) && wanted >= WIDE_VECTOR) {
        local_size[0] = local_size[2] = 1;
        local_size[1] = choose_row(request->global_size[1], wanted, most, request->may_be_short);
        return;
    }
    uint32_t rows = wanted_rows(request, wanted);
    local_size[0] =
        choose_row(request->global_size[0], wanted / rows, most / rows, request->may_be_short);
    if (rows > 1) {
        local_size[1] = rows * largest_divisor(request->global_size[1] / rows, 1,
                                               BT_MAX(wanted / rows / local_size[0], 1));
        local_size[2] = 1;
        return;
    }

    for (int i = 1; i < 3; i++) {
        wanted = BT_MAX(wanted / local_size[i - 1], 1);
        local_size[i] = largest_divisor(request->global_size[i], 1, wanted);
    }
}

void bt_cpu_choose_group(const struct bt_group_request *request, uint32_t local_size[3])
{
    choose(request, request->shares_memory ? MAX_SHARING_ITEMS : MAX_ITEMS, local_size);
}

/* Priorities act between groups, so these grow no more than a vector needs. A small range is left
 * alone: its small groups are the application's way of spreading it over the workers. */
bool bt_cpu_reshape_group(const struct bt_group_request *request, uint32_t local_size[3])
{
    unsigned axis = wants_columns(request);
    bool is_long = local_size[axis] >= BT_MIN(WIDE_VECTOR, request->global_size[axis]);
    if ((is_long && (axis == 1 || local_size[1] % wanted_rows(request, MAX_ITEMS) == 0)) ||
        items_for_each_unit(request) < GROUPS_FOR_EACH_UNIT * WIDE_VECTOR)
        return false;
    uint32_t items = local_size[0] * local_size[1] * local_size[2];
    items = bt_round_up(items, WIDE_VECTOR) * wanted_rows(request, MAX_ITEMS);
    choose(request, BT_MIN(items, MAX_ITEMS), local_size);
    return true;
}
