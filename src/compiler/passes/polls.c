/* Makes every loop that may run long look at the stop flag, and leave the kernel if it is set.
 *
 *   before:  loop: ...; br loop
 *   after:   loop: if (volatile *stop) return; ...; br loop
 *
 * It runs after the optimiser, so a poll hinders neither unrolling nor LLVM's own vectoriser, and
 * an unrolled loop polls once for all its copies.
 */
#include "compiler/ir/flow.h"
#include "compiler/passes/kernel.h"

/* A loop that is sure to run no more instructions than this goes without. */
enum { MOST_UNPOLLED_WORK = 40000 };

/* In a loop this tight a poll would show, so it gets a copy without one for its short runs. */
enum { TIGHT_LOOP = 40 };

static void note_if_short(const struct bt_loop_facts *loop, void *short_loops)
{
    if (loop->most_work <= MOST_UNPOLLED_WORK)
        bt_map_add(short_loops, loop->header);
}

/* Every cycle has an edge that goes back in reverse postorder, whether or not it is a proper loop.
 */
static struct bt_list find_long_loops(LLVMValueRef function)
{
    struct bt_list order = bt_blocks_in_order(function), heads = {0};
    struct bt_map passed = {0}, settled = {0};
    bt_visit_loops(function, note_if_short, &settled);
    BT_FOR_EACH (LLVMBasicBlockRef, block, order) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        bt_map_add(&passed, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
            if (bt_map_get(&passed, successor) && bt_map_add(&settled, successor))
                bt_list_add(&heads, successor);
        }
    }
    return heads;
}

void bt_insert_polls(struct bt_kernel *k, LLVMValueRef loops)
{
    LLVMBuilderRef b = k->b;
    bt_run_function_passes(k->target, loops, "loop-simplify,lcssa");
    bt_copy_loops_for_short_runs(loops, TIGHT_LOOP, MOST_UNPOLLED_WORK);
    struct bt_list heads = find_long_loops(loops);
    LLVMBasicBlockRef stopped = LLVMAppendBasicBlockInContext(LLVMGetBuilderContext(b), loops, "");
    LLVMPositionBuilderAtEnd(b, stopped);
    LLVMBuildRetVoid(b);

    BT_FOR_EACH (LLVMBasicBlockRef, head, heads) {
        LLVMBasicBlockRef body = bt_open_gap(b, bt_first_after_phis(head));
        LLVMValueRef stop = bt_load(b, bt_int_type(b, 32), LLVMGetParam(loops, BT_ENTRY_STOP), 4);
        LLVMSetVolatile(stop, true);
        bt_expect(LLVMBuildCondBr(b, LLVMBuildIsNull(b, stop, ""), body, stopped), true);
    }
}
