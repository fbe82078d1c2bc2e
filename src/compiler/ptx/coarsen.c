/* Lets a thread run several work-items of a large range: those at its place in consecutive groups.
 * That takes fewer blocks, polls and barriers, and keeps more loads in flight.
 *
 *   before:  item(id, ...)
 *   after:   items_per_thread = 4;  items(id, ..., id + size, ..., id + 2 size, ...)
 *
 * Where the items cannot run side by side (jam.h), the entry function runs them in turn.
 */
#include "compiler/ir/debug_options.h"
#include "compiler/ptx/jam.h"
#include "compiler/ptx/passes.h"

/* In instructions. Larger kernels have enough to overlap, and need their registers. */
enum { MAX_FOR_FOUR = 320, MAX_FOR_TWO = 640, MAX_PARTED = 4000 };

enum { LARGE_BLOCK = 512 }; /* beyond which a thread has fewer than 128 registers */

/* Groups that share a thread could not wait for each other. */
static bool is_plain(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
        return bt_is_plain_access(inst);
    if (LLVMIsACallInst(inst))
        return LLVMIsAFunction(LLVMGetCalledValue(inst)) && !bt_calls_subroutine(inst);
    return !LLVMIsAtomic(inst) && !LLVMIsAAllocaInst(inst);
}

static unsigned choose_count(const struct bt_kernel *k)
{
    if (!(k->variant->flags & BT_VARIANT_COARSE) || !k->local_size[0] || k->has_sub_groups)
        return 1;
    BT_FOR_CODE (inst, k->item)
        if (!is_plain(inst))
            return 1;
    unsigned size = bt_instruction_count(k->item);
    if (k->local_size[0] * k->local_size[1] * k->local_size[2] > LARGE_BLOCK)
        size *= 2;
    return size <= MAX_FOR_FOUR ? BT_GPU_MAX_ITEMS_PER_THREAD : size <= MAX_FOR_TWO ? 2 : 1;
}

bool bt_differs_between_items(const struct bt_kernel *k, unsigned parameter)
{
    LLVMValueRef value = bt_param(k, parameter);
    return parameter == BT_ITEM_GLOBAL_ID || parameter == BT_ITEM_GROUP_ID ||
           (bt_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind) && bt_space_of(value) == BT_LOCAL);
}

void bt_coarsen(struct bt_kernel *k)
{
    unsigned count = choose_count(k), parameters = LLVMCountParams(k->item);
    if (count == 1)
        return;

    bool *varies = BT_NEW(bool, parameters);
    for (unsigned i = 0; i < parameters; i++)
        varies[i] = bt_differs_between_items(k, i);
    bt_run_function_passes(k->machine, k->item, "unreachableblockelim,lower-switch,mergereturn");
    if (!bt_is_skipped("jam"))
        k->gpu->items = bt_jam(k->item, count, varies, MAX_PARTED);
    if (!k->gpu->items && k->has_barriers)
        return;
    k->gpu->code.items_per_thread = count;
    bt_remark(k, "%u work-items to a thread, %s", count,
              k->gpu->items ? "side by side" : "in turn");
}
