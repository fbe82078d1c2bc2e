#include "devices/cuda/work.h"

struct bt_box bt_next_box(const size_t whole[3], uint64_t first, uint64_t limit, size_t max_rows,
                          size_t max_slices)
{
    struct bt_box box = {.size = {1, 1, 1}};
    const size_t most[3] = {SIZE_MAX, max_rows, max_slices};
    for (int axis = 0; axis < 3 && first; axis++) {
        box.start[axis] = first % whole[axis];
        first /= whole[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        box.size[axis] = BT_MIN(whole[axis] - box.start[axis], BT_MIN(limit, most[axis]));
        if (box.size[axis] < whole[axis])
            break;
        limit /= whole[axis];
    }
    return box;
}
