/* Runs several rows of work-items at once, where their loops have much in common. In a matrix
 * product that makes a tile of sums in registers, and each vector that is loaded serves all rows.
 *
 *   before:  item(x, y)
 *   after:   if (!side_by_side(x, y, y + 1, y + 2, y + 3)) for (r = 0; r < 4; r++) item(x, y + r);
 *
 * The loop over the group then steps by four rows. Where the lanes lie along y, these are columns.
 */
#include "compiler/cpu/analysis/pressure.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/prepare/plan.h"
#include "compiler/jam/jam.h"
#include "compiler/lower/subroutines.h"

enum { MAX_SIZE = 800, MAX_PARTED = 300 }; /* in instructions */
static const double worthwhile = 0.7;

/* ---- The choice ---- */

static bool is_plain(LLVMValueRef inst)
{
    if (bt_address_of(inst))
        return bt_is_plain_access(inst) && bt_space_of(bt_address_of(inst)) != BT_LOCAL;
    return bt_calls(inst, "llvm.assume") || (!bt_touches_memory(inst) && !LLVMIsAAllocaInst(inst));
}

static bool may_jam(const struct bt_kernel *k)
{
    if (k->local_size[!k->cpu->axis] < 2 || k->cpu->is_linear || k->has_barriers ||
        k->has_sub_groups || bt_is_checked(k) || bt_item_functions(k).count > 1 ||
        bt_instruction_count(k->item) > MAX_SIZE / 2)
        return false;
    BT_FOR_CODE (inst, k->item)
        if (!is_plain(inst))
            return false;
    return true;
}

static unsigned *axes_of_parameters(const struct bt_kernel *k)
{
    unsigned *axes = BT_NEW(unsigned, LLVMCountParams(k->item)), along = k->cpu->axis;
    axes[BT_ITEM_LOCAL_ID + along] = axes[BT_ITEM_GLOBAL_ID + along] = BT_ALONG_ROW;
    axes[BT_ITEM_LOCAL_ID + !along] = axes[BT_ITEM_GLOBAL_ID + !along] = BT_ALONG_Y;
    axes[BT_ITEM_LINEAR_ID] = BT_ALONG_ROW | BT_ALONG_Y;
    return axes;
}

static bool saves_time(const struct bt_kernel *k, LLVMValueRef one, unsigned rows)
{
    const unsigned *axes = axes_of_parameters(k);
    struct bt_jam_estimate jammed = bt_estimate_jam(one, (struct bt_tile){1, rows}, axes);
    return jammed.is_possible && jammed.size <= MAX_SIZE && jammed.parted_size <= MAX_PARTED &&
           jammed.time < worthwhile * bt_estimate_jam(one, (struct bt_tile){1, 1}, axes).time;
}

/* The lanes with which that many rows fit the registers, or 0. One register is taken for what is
 * shared, and the others for each row's own. */
static unsigned lanes_beside(const struct bt_kernel *k, const struct bt_plan *plan, unsigned rows)
{
    double registers = 1 + BT_MAX(plan->vector.registers - 1, 1) * rows;
    for (unsigned lanes = k->cpu->lanes; lanes >= plan->lanes; lanes /= 2)
        if (registers * lanes / plan->lanes <= bt_usable_registers(k->cpu->target))
            return lanes;
    return 0;
}

/* ---- The new item function ---- */

static LLVMValueRef in_row(const struct bt_kernel *k, unsigned param, LLVMValueRef row)
{
    unsigned across = !k->cpu->axis;
    if (param == BT_ITEM_LINEAR_ID && across == 1)
        row = LLVMBuildNUWMul(k->b, row, bt_param(k, BT_ITEM_LOCAL_SIZE), "");
    else if (param != BT_ITEM_LINEAR_ID && param != BT_ITEM_LOCAL_ID + across &&
             param != BT_ITEM_GLOBAL_ID + across)
        return bt_param(k, param);
    return LLVMBuildNUWAdd(k->b, bt_param(k, param), row, "");
}

/* The item function keeps what its parameters promise. */
static void mark_for_inlining(LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        bt_remove_attribute(function, i + 1, "noalias");
        bt_remove_attribute(function, i + 1, "byval");
    }
}

static LLVMValueRef call_side_by_side(struct bt_kernel *k, LLVMValueRef one, unsigned rows)
{
    unsigned *axes = axes_of_parameters(k);
    LLVMValueRef all = bt_jam(one, (struct bt_tile){1, rows}, axes);
    mark_for_inlining(all);
    struct bt_list args = {0};
    for (unsigned row = 0; row < rows; row++)
        for (unsigned i = 0; i < LLVMCountParams(one); i++)
            if (row == 0 || axes[i] & BT_ALONG_Y)
                bt_list_add(&args, in_row(k, i, bt_i64(k->b, row)));
    return bt_call(k->b, all, (LLVMValueRef *)args.items, args.count);
}

static void call_in_turn(struct bt_kernel *k, LLVMValueRef one, LLVMValueRef rows)
{
    struct bt_counted_loop loop = bt_begin_loop(k->b);
    LLVMValueRef *args = BT_NEW(LLVMValueRef, LLVMCountParams(one));
    for (unsigned i = 0; i < LLVMCountParams(one); i++)
        args[i] = in_row(k, i, loop.index);
    bt_call(k->b, one, args, LLVMCountParams(one));
    bt_request_unroll_count(bt_end_loop(k->b, loop, 1, rows), 1);
    mark_for_inlining(one);
}

/* The old code is left unreachable. */
static void jam(struct bt_kernel *k, LLVMValueRef one, unsigned rows)
{
    LLVMBuilderRef b = k->b;
    LLVMPositionBuilderAtEnd(b, LLVMInsertBasicBlockInContext(LLVMGetBuilderContext(b),
                                                              LLVMGetEntryBasicBlock(k->item), ""));
    LLVMBasicBlockRef together = bt_new_block(b, "together"), in_turn = bt_new_block(b, "in_turn");
    LLVMBasicBlockRef end = bt_new_block(b, "");
    LLVMValueRef count = bt_i64(b, rows);
    if (!k->has_full_groups) {
        LLVMValueRef left = LLVMBuildNUWSub(b, bt_param(k, BT_ITEM_LOCAL_SIZE + !k->cpu->axis),
                                            bt_param(k, BT_ITEM_LOCAL_ID + !k->cpu->axis), "");
        count = bt_intrinsic(b, "llvm.umin", BT_TYPES(LLVMTypeOf(left)), BT_VALUES(left, count));
    }
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, count, bt_i64(b, rows), ""), together, in_turn);

    LLVMPositionBuilderAtEnd(b, together);
    LLVMBuildCondBr(b, call_side_by_side(k, one, rows), end, in_turn);
    LLVMPositionBuilderAtEnd(b, in_turn);
    call_in_turn(k, one, count);
    LLVMBuildBr(b, end);
    LLVMPositionBuilderAtEnd(b, end);
    LLVMBuildRetVoid(b);
    bt_run_passes(k->machine, k->module,
                  "always-inline,function(simplifycfg,early-cse,instcombine<no-verify-fixpoint>)");
}

void bt_jam_rows(struct bt_kernel *k)
{
    if (!may_jam(k))
        return;
    LLVMValueRef one = bt_clone_function(k->item);
    bt_run_function_passes(k->machine, one, "unreachableblockelim,lower-switch,mergereturn");
    for (unsigned rows = BT_JAMMED_ROWS; rows > 1; rows /= 2) {
        if (k->local_size[!k->cpu->axis] % rows != 0 || !saves_time(k, one, rows))
            continue;
        struct bt_plan plan = bt_plan_along(k, k->cpu->axis);
        unsigned lanes = plan.vector.has_recurrence ? lanes_beside(k, &plan, rows) : 0;
        if (lanes * rows < k->cpu->lanes)
            continue;
        k->cpu->lanes = lanes;
        k->cpu->rows = rows;
        bt_remark(k, "%u %s side by side, of %u lanes each", rows,
                  k->cpu->axis ? "columns" : "rows", lanes);
        jam(k, one, rows);
        return;
    }
    LLVMDeleteFunction(one);
}
