/* Decides how many work-items run at once, and along which dimension. */
#include "compiler/analysis/spin_loops.h"
#include "compiler/cpu/analysis/pressure.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/prepare/plan.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"

enum {
    MAX_BLOCKS = 900,       /* the time that masks take to compile grows with the square of this */
    MAX_SPILLING = 1000000, /* registers times instructions: the time to allocate follows that */
    MAX_WIDENED_LENGTH = 1200,  /* instructions, times the registers that each fills */
    MAX_SPILLED = 12,           /* registers that widening may fill beyond the processor's */
    MANY_CHAINS = 16,           /* registers of element-wise work, which leave nothing idle */
    MAX_RECURSIVE_FRAME = 1024, /* bytes: the lanes share one stack */
    TINY_BODY = 8,              /* instructions beside which the loop around them shows */
    LONG_CHAIN = 40, /* instructions that the processor no longer overlaps with the next vector's */
};

/* The code that fills a tile may get lanes of its own, so the loops that read it have the say.
 * Only AVX-512 takes records apart much faster than it gathers them. */
static bool reads_tiles_better(const struct bt_kernel *k, const struct bt_plan *one,
                               const struct bt_plan *other)
{
    return k->has_barriers && k->cpu->target->has_mask_registers && one->vector.tile_cost == 0 &&
           other->vector.tile_cost > other->vector.cost / 10 && one->gain > 0.75 * other->gain;
}

/* Kernels that index rows by x, and columns by y, want their lanes along y. */
static struct bt_plan choose_axis(struct bt_kernel *k)
{
    struct bt_plan along_x = bt_plan_along(k, 0);
    bool sees_y = LLVMGetFirstUse(bt_param(k, BT_ITEM_LOCAL_ID + 1)) ||
                  LLVMGetFirstUse(bt_param(k, BT_ITEM_GLOBAL_ID + 1));
    bool rows_are_short =
        along_x.is_linear || (k->local_size[1] > k->local_size[0] &&
                              k->local_size[0] < k->cpu->target->vector_bytes / 4);
    if (!sees_y || bt_is_skipped("lanes-along-y") ||
        LLVMGetFirstUse(bt_param(k, BT_ITEM_LINEAR_ID)) ||
        (along_x.vector.scattered_cost < along_x.vector.cost / 4 && !rows_are_short))
        return along_x;

    /* Where groups may not have rows enough, the library still wants to know what they would do. */
    struct bt_kernel any_size = *k;
    any_size.local_size[1] = 0;
    bool has_rows = k->local_size[1] >= BT_MIN_LANES;
    struct bt_plan along_y = bt_plan_along(has_rows ? k : &any_size, 1);
    k->cpu->prefers_columns = along_y.gain > 1.5 * along_x.gain ||
                              (has_rows && reads_tiles_better(k, &along_y, &along_x));
    return k->cpu->prefers_columns && has_rows ? along_y : along_x;
}

/* Several registers at a time hide the latency of a chain of operations, and spread the cost of
 * what is uniform, while they last. */
static void widen_further(struct bt_kernel *k, const struct bt_plan *plan)
{
    const struct bt_estimate *estimate = &plan->vector;
    uint32_t row = bt_row_length(k);
    bool gains = estimate->has_recurrence || estimate->length >= LONG_CHAIN ||
                 estimate->shared_cost > estimate->cost / 2;
    if (row == 0 || bt_is_skipped("more-lanes") || estimate->rows_cost > estimate->cost / 2)
        return;
    /* Spilling costs less than idling, but not where lanes go one by one. */
    bool may_spill =
        estimate->rows_cost == 0 && !(plan->is_aos && estimate->registers >= MANY_CHAINS);
    double registers = may_spill ? k->cpu->target->vector_registers + MAX_SPILLED
                                 : bt_usable_registers(k->cpu->target);
    /* More lanes also have a slower slowest one. */
    unsigned most = estimate->has_divergent_loop ? 2 : 4;
    for (unsigned times = 2; 2 * k->cpu->lanes <= plan->max_lanes && times <= most; times *= 2) {
        bool is_mostly_loop =
            estimate->length <= TINY_BODY && k->cpu->lanes * sizeof(float) < BT_CACHE_LINE;
        if (!gains && !is_mostly_loop)
            return;
        bool fills_rows = row % (2 * k->cpu->lanes) == 0 || row >= 8 * k->cpu->lanes;
        if (!fills_rows || times * estimate->registers > registers ||
            times * estimate->length > MAX_WIDENED_LENGTH)
            return;
        k->cpu->lanes *= 2;
    }
}

static bool may_wait_for_other_items(const struct bt_kernel *k, LLVMValueRef function)
{
    LLVMValueRef copy = bt_clone_function(function);
    bt_canonicalise_flow(k->machine, copy);
    bool may_wait = bt_find_spin_loops(bt_analyse_flow(copy)).count > 0;
    LLVMDeleteFunction(copy);
    return may_wait;
}

/* Returns why the item function, or a subroutine, is unfit for lanes; or NULL. */
static const char *why_unfit_for_lanes(const struct bt_kernel *k, LLVMValueRef function)
{
    if (LLVMCountBasicBlocks(function) > MAX_BLOCKS)
        return "it has too many branches to vectorise in reasonable time";
    if (bt_is_recursive(function) && bt_frame_size(function) > MAX_RECURSIVE_FRAME)
        return "a recursive function has large variables, and lanes would soon fill the stack";
    if (bt_has_variable_alloca(function))
        return "it takes private memory of a size that is not known in advance";
    if (may_wait_for_other_items(k, function))
        return "a loop depends on an atomic or volatile read, and might wait for another lane";
    return NULL;
}

/* Returns why not, if the kernel is better off scalar. */
static const char *choose_vector(struct bt_kernel *k)
{
    if (k->variant->flags & BT_VARIANT_SCALAR)
        return "as asked";
    if (k->is_unoptimised)
        return "it was built with -cl-opt-disable";
    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions) {
        const char *reason = why_unfit_for_lanes(k, function);
        if (reason)
            return reason;
    }

    struct bt_plan plan = choose_axis(k);
    if (plan.gain == 0)
        return "its work-groups are too small to fill a vector";
    bt_remark(k, "a vector is estimated to be %.1f times as fast, and to need %.0f registers",
              plan.gain, plan.vector.registers);
    bool is_forced = k->variant->flags & BT_VARIANT_VECTOR;
    if (plan.max_lanes == 1 && !is_forced)
        return "one work-item reads a whole cache line from each of many streams";
    if (plan.vector.registers * plan.vector.length > MAX_SPILLING)
        return "it keeps too many values at once to vectorise in reasonable time";
    /* The scalar path also pays for an iteration, and a save and restore, at each barrier. */
    if (plan.gain < (k->has_barriers ? 0.5 : 1) && !is_forced)
        return plan.vector.scattered_cost > plan.vector.cost / 2
                   ? "its accesses are too scattered for a vector to be faster"
                   : "a vector would not be faster";
    bt_adopt_plan(k, &plan);
    if (functions.count == 1) /* the estimate does not see into subroutines */
        widen_further(k, &plan);
    return NULL;
}

void bt_choose_lanes(struct bt_kernel *k)
{
    const char *reason = NULL;
    k->cpu->interrupts_vectors |= k->has_barriers;
    if (k->has_sub_groups) {
        k->cpu->lanes = bt_sub_group_size(k);
        k->cpu->is_linear = !k->has_full_groups || k->local_size[0] % k->cpu->lanes != 0;
    } else {
        reason = choose_vector(k);
    }
    if (reason)
        bt_remark(k, "scalar: %s", reason);
    else
        bt_remark(k, "%u lanes%s%s", k->cpu->lanes, k->cpu->axis == 1 ? ", along y" : "",
                  k->cpu->is_aos ? ", with each work-item's vectors kept whole" : "");
}
