/* Removes the checks that are sure to hold, and those that an earlier one of the block has made.
 *
 *   before:  for (i = 0; i < 16; i++) { check(4 * i < 61); w[i] = ...; }
 *   after:   for (i = 0; i < 16; i++) w[i] = ...;
 */
#include "compiler/check/marker.h"
#include "compiler/check/passes.h"

static bool is_check(LLVMValueRef inst)
{
    return bt_calls(inst, BT_CHECK);
}

static void remove_check(LLVMValueRef check)
{
    LLVMInstructionEraseFromParent(check);
}

void bt_prune_checks(struct bt_kernel *k, LLVMValueRef function)
{
    bt_visit_proven_conditions(function, is_check, remove_check);
    BT_FOR_BLOCKS (block, function) {
        struct bt_map made = {0};
        BT_FOR_INSTRUCTIONS (inst, block)
            if (is_check(inst) && !bt_map_add(&made, LLVMGetOperand(inst, BT_CHECK_HOLDS)))
                remove_check(inst);
    }
    bt_run_function_passes(k->machine, function, "adce");
}
