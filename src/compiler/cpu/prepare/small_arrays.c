/* Blends the small private arrays that lanes index differently: see lower/small_arrays.h. A blend
 * for each element is cheaper than one gather or scatter.
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/lower/small_arrays.h"

#include "compiler/cpu/prepare/passes.h"

static bool lanes_index_differently(const struct bt_shapes *shapes,
                                    const struct bt_private_array *array)
{
    BT_FOR_EACH (LLVMValueRef, access, array->accesses)
        if (!bt_is_uniform(shapes, bt_map_get(&array->offsets, bt_address_of(access))))
            return true;
    return false;
}

void bt_blend_small_arrays(struct bt_kernel *k, LLVMValueRef function)
{
    struct bt_list found = bt_find_small_arrays(k->b, function), chosen = {0};
    if (found.count == 0)
        return;

    /* Across the group, what is loaded from private memory counts as varying. */
    const struct bt_shapes *shapes = bt_item_shapes(k, function, true);
    BT_FOR_EACH (struct bt_small_array *, small, found)
        if (lanes_index_differently(shapes, &small->array))
            bt_list_add(&chosen, small);
    bt_blend_arrays(k, function, &chosen);
    bt_canonicalise_flow(k->machine, function); /* its tidying removes the phis at loop exits */
}
