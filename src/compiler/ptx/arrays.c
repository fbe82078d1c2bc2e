/* Chooses which of the small arrays that the optimiser has left stay in registers: see
 * lower/small_arrays.h. In memory, an access is one instruction if a warp's threads agree on the
 * index, and slow if they do not. */
#include "compiler/lower/small_arrays.h"
#include "compiler/ptx/passes.h"

enum { SHORT_ARRAY = 4 }; /* elements, among which choosing is as quick as a load */

static bool is_better_in_memory(const struct bt_kernel *k, LLVMValueRef function,
                                const struct bt_small_array *small)
{
    if (function != k->item || small->length <= SHORT_ARRAY)
        return false;
    struct bt_list addresses = {0};
    BT_FOR_EACH (LLVMValueRef, access, small->array.accesses)
        bt_list_add(&addresses, bt_address_of(access));
    unsigned axes = bt_axes_among(function, bt_axes_of_parameters(k),
                                  (const LLVMValueRef *)addresses.items, addresses.count);
    return !(axes & (BT_ALONG_ROW | BT_ACROSS_ROWS));
}

void bt_blend_gpu_arrays(struct bt_kernel *k, LLVMValueRef function)
{
    struct bt_list found = bt_find_small_arrays(k->b, function), chosen = {0};
    BT_FOR_EACH (struct bt_small_array *, small, found)
        if (!is_better_in_memory(k, function, small))
            bt_list_add(&chosen, small);
    if (chosen.count)
        bt_blend_arrays(k, function, &chosen);
}
