#include "compiler/analysis/long_loops.h"

#include "compiler/analysis/flow.h"
#include "compiler/ir/debug_options.h"

struct search {
    uint64_t max_work;
    struct bt_map settled; /* the heads of short loops, and those already found */
};

static void note_if_short(const struct bt_loop_facts *loop, void *state)
{
    struct search *search = state;
    if (loop->max_work <= search->max_work && !bt_is_skipped("unpolled-short-loops"))
        bt_map_add(&search->settled, loop->header);
}

/* Every cycle has an edge that goes back in reverse postorder, proper loop or not. */
struct bt_list bt_find_long_loops(LLVMValueRef function, uint64_t max_work)
{
    struct bt_list order = bt_blocks_in_order(function), heads = {0};
    struct bt_map passed = {0};
    struct search search = {.max_work = max_work};
    bt_visit_loops(function, note_if_short, &search);
    BT_FOR_EACH (LLVMBasicBlockRef, block, order) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        bt_map_add(&passed, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
            if (bt_map_get(&passed, successor) && bt_map_add(&search.settled, successor))
                bt_list_add(&heads, successor);
        }
    }
    return heads;
}
