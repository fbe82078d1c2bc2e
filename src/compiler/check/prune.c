/* Removes the checks that are sure to hold, and those that have been made already.
 *
 *   before:  for (i = 0; i < 16; i++) { check(4 * i < 61); w[i] = ...; }
 *   after:   for (i = 0; i < 16; i++) w[i] = ...;
 */
#include "compiler/check/passes.h"

void bt_prune_checks(struct bt_kernel *k, LLVMValueRef function)
{
    LLVMValueRef check = LLVMGetNamedFunction(k->module, BT_CHECK);
    if (!check)
        return;
    bt_erase_true_assertions(function, check);
    bt_run_function_passes(k->machine, function, "adce");
}
