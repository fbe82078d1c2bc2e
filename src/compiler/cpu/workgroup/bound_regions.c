/* Adds barriers where code would otherwise be copied into many regions. Without them, a row of n
 * conditional barriers makes n regions that each hold all the rest of the kernel.
 *
 *   before:  if (a) barrier(); A; if (b) barrier(); B; if (c) barrier(); C; if (d) barrier(); D;
 *   after:   ...                                       if (c) barrier(); C; if (d) barrier();
 *            barrier(); D;
 *
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/workgroup/passes.h"

enum { MAX_COPIES = 4 };

/* The regions that run on into a block, each named by the block of its barrier. Those that come
 * round a loop are left out, and so are any beyond those that it takes to be too many. */
static struct bt_list *regions_entering(const struct bt_map *leaving, LLVMBasicBlockRef block)
{
    struct bt_list *regions = BT_NEW(struct bt_list, 1), before = bt_predecessors(block);
    BT_FOR_EACH (LLVMBasicBlockRef, predecessor, before) {
        const struct bt_list *theirs = bt_map_get(leaving, predecessor);
        for (unsigned i = 0; theirs && i < theirs->count && regions->count <= MAX_COPIES; i++)
            bt_list_add_once(regions, theirs->items[i]);
    }
    return regions;
}

static bool has_barrier(LLVMBasicBlockRef block)
{
    BT_FOR_INSTRUCTIONS (inst, block)
        if (bt_calls(inst, BT_BARRIER))
            return true;
    return false;
}

void bt_bound_regions(struct bt_kernel *k)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(k->module, BT_BARRIER);
    const struct bt_shapes *in_group = NULL;
    struct bt_list blocks = bt_blocks_in_order(k->item);
    struct bt_map leaving = {0};
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        struct bt_list *regions = regions_entering(&leaving, block);
        if (regions->count > MAX_COPIES) {
            in_group = in_group ? in_group : bt_item_shapes(k, k->item, true);
            bt_position_at_start(k->b, block);
            if (bt_all_or_none_reach(in_group, block))
                bt_call(k->b, barrier, NULL, 0);
        }
        if (block_index == 0 || has_barrier(block)) {
            regions->count = 0;
            bt_list_add(regions, block);
        }
        bt_map_set(&leaving, block, regions);
    }
}
