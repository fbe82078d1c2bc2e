/* Decides how many work-items run at once, and along which dimension, by trying the vector form's
 * first steps on copies. */
#include "compiler/passes/kernel.h"
#include "compiler/vectoriser/cost.h"
#include "compiler/vectoriser/vectoriser.h"
#include "compiler/vectoriser/whole.h"

enum {
    LEAST_LANES = 4,
    MOST_LANES = 64,
    MOST_BLOCKS = 900, /* the time that masks take to compile grows with the square of this */
    MOST_SPILLING =
        1000000, /* registers times instructions, which the time to allocate them follows */
    MOST_WIDENED_LENGTH = 1200, /* instructions, times the registers that each fills */
    LONG_CHAIN = 40, /* instructions that the processor no longer overlaps with the next vector's */
};

struct plan {
    unsigned axis, lanes, most_lanes;
    bool is_linear, keeps_whole;
    struct bt_estimate vector;
    double gain; /* over the scalar path */
};

static void reshape_for_lanes(struct bt_kernel *k)
{
    if (k->is_linear)
        bt_linearise_ids(k);
    bt_expand_copies(k);
    bt_canonicalise_flow(k->target, k->item);
    bt_blend_small_arrays(k);
    bt_unroll_rows(k);
}

void bt_prepare_for_lanes(struct bt_kernel *k)
{
    if (k->lanes > 1)
        reshape_for_lanes(k);
    if (k->lanes > 1 && !k->keeps_whole)
        bt_scalarise(k->target, k->item);
    bt_place_private_memory(k);
}

static void adopt(struct bt_kernel *k, const struct plan *plan)
{
    k->axis = plan->axis;
    k->lanes = plan->lanes;
    k->is_linear = plan->is_linear;
    k->keeps_whole = plan->keeps_whole;
}

static void lay_out(struct bt_kernel *trial)
{
    bt_place_private_memory(trial);
    bt_canonicalise_flow(trial->target, trial->item);
    bt_merge_accesses(trial, trial->item);
}

/* `alone` is the cost of one work-item on the scalar path. */
static void appraise(struct plan *plan, const struct bt_kernel *trial,
                     const struct bt_shapes *shapes, double alone)
{
    plan->vector = bt_estimate_vector(trial->target, shapes);
    plan->gain = plan->lanes * (alone + plan->vector.scalar_penalty) / plan->vector.cost;
}

static bool uses_vectors(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (bt_is_kind(LLVMTypeOf(inst), LLVMVectorTypeKind) && !LLVMIsALoadInst(inst))
            return true;
    return false;
}

static struct plan try_whole(struct bt_kernel trial, struct plan plan, double alone)
{
    struct plan best = {0};
    trial.keeps_whole = plan.keeps_whole = true;
    trial.item = bt_clone_function(trial.item);
    lay_out(&trial);
    for (; plan.lanes >= 2; plan.lanes /= 2) {
        trial.lanes = plan.lanes;
        const struct bt_shapes *shapes = bt_item_shapes(&trial, trial.item, false);
        if (!bt_can_keep_whole(trial.target, shapes))
            break;
        appraise(&plan, &trial, shapes, alone);
        if (plan.gain > best.gain || best.lanes > plan.most_lanes)
            best = plan;
    }
    LLVMDeleteFunction(trial.item);
    return best;
}

/* Half the lanes still fill the registers where values have 64 bits, and need half as many. */
static struct plan try_split(struct bt_kernel trial, struct plan plan, double alone)
{
    bt_scalarise(trial.target, trial.item);
    lay_out(&trial);
    appraise(&plan, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    if (plan.vector.registers <= bt_usable_registers(trial.target))
        return plan;
    struct plan half = plan;
    trial.lanes = half.lanes /= 2;
    appraise(&half, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    return half.gain > plan.gain ? half : plan;
}

static struct plan try_axis(const struct bt_kernel *k, unsigned axis)
{
    struct bt_kernel trial = *k;
    struct plan plan = {.axis = axis,
                        .lanes = k->target->vector_bytes / 4,
                        .is_linear =
                            axis == 0 && k->local_size[0] != 0 && k->local_size[0] < LEAST_LANES};
    adopt(&trial, &plan);
    uint32_t row = bt_row_length(&trial);
    if (row != 0 && row < LEAST_LANES)
        return plan;
    while (row != 0 && plan.lanes / 2 >= row)
        trial.lanes = plan.lanes /= 2;

    /* Both costs are of the same loops, since the estimates do not know their lengths. */
    trial.item = bt_clone_function(k->item);
    reshape_for_lanes(&trial);
    bt_canonicalise_flow(k->target, trial.item);
    double alone = bt_estimate_scalar(k->target, trial.item);
    plan.most_lanes =
        BT_MIN(MOST_LANES, bt_most_lanes_for_streams(bt_item_shapes(&trial, trial.item, false)));
    struct plan whole = uses_vectors(trial.item) ? try_whole(trial, plan, alone) : (struct plan){0};
    plan = try_split(trial, plan, alone);
    LLVMDeleteFunction(trial.item);

    bool spills = plan.vector.registers > bt_usable_registers(k->target);
    if (whole.lanes && plan.lanes > plan.most_lanes)
        return whole;
    return whole.gain > (spills ? 0.8 : 1) * plan.gain ? whole : plan;
}

/* Kernels that index rows by x, and columns by y, want their lanes along y. */
static struct plan choose_axis(struct bt_kernel *k)
{
    struct plan along_x = try_axis(k, 0);
    bool sees_y = LLVMGetFirstUse(bt_param(k, BT_ITEM_LOCAL_ID + 1)) ||
                  LLVMGetFirstUse(bt_param(k, BT_ITEM_GLOBAL_ID + 1));
    if (!sees_y || LLVMGetFirstUse(bt_param(k, BT_ITEM_LINEAR_ID)) ||
        (along_x.vector.scattered_cost < along_x.vector.cost / 4 && !along_x.is_linear))
        return along_x;

    /* Where groups may not have rows enough, the library still wants to know what they would do. */
    struct bt_kernel any_size = *k;
    any_size.local_size[1] = 0;
    bool has_rows = k->local_size[1] >= LEAST_LANES;
    struct plan along_y = try_axis(has_rows ? k : &any_size, 1);
    k->prefers_columns = along_y.gain > 1.5 * along_x.gain;
    return k->prefers_columns && has_rows ? along_y : along_x;
}

/* Several registers at a time hide the latency of a chain of operations, and spread the cost of
 * what is uniform, while they last. */
static void widen_further(struct bt_kernel *k, const struct plan *plan)
{
    const struct bt_estimate *estimate = &plan->vector;
    uint32_t row = bt_row_length(k);
    bool gains = estimate->waits_on_itself || estimate->length >= LONG_CHAIN ||
                 estimate->shared_cost > estimate->cost / 2;
    if (row == 0 || estimate->rows_cost > estimate->cost / 2 || !gains)
        return;
    /* More lanes also have a slower slowest one. */
    unsigned most = estimate->has_divergent_loop ? 2 : 4;
    for (unsigned times = 2; 2 * k->lanes <= plan->most_lanes && times <= most; times *= 2) {
        bool fills_rows = row % (2 * k->lanes) == 0 || row >= 8 * k->lanes;
        if (!fills_rows || times * estimate->registers > bt_usable_registers(k->target) ||
            times * estimate->length > MOST_WIDENED_LENGTH)
            return;
        k->lanes *= 2;
    }
}

static bool may_wait_for_other_items(const struct bt_kernel *k)
{
    LLVMValueRef copy = bt_clone_function(k->item);
    bt_canonicalise_flow(k->target, copy);
    bool may_wait = bt_loops_that_may_wait(bt_analyse_flow(copy)).count > 0;
    LLVMDeleteFunction(copy);
    return may_wait;
}

/* Returns why not, if the kernel is better off scalar. */
static const char *choose_vector(struct bt_kernel *k)
{
    if (k->variant->flags & BT_VARIANT_SCALAR)
        return "as asked";
    if (k->is_unoptimised)
        return "it was built with -cl-opt-disable";
    if (LLVMCountBasicBlocks(k->item) > MOST_BLOCKS)
        return "it has too many branches to vectorise in reasonable time";
    if (may_wait_for_other_items(k))
        return "a loop depends on an atomic or volatile read, and might wait for another lane";

    struct plan plan = choose_axis(k);
    if (plan.gain == 0)
        return "its work-groups are too small to fill a vector";
    bt_remark(k, "a vector is estimated to be %.1f times as fast, and to need %.0f registers",
              plan.gain, plan.vector.registers);
    bool is_forced = k->variant->flags & BT_VARIANT_VECTOR;
    if (plan.most_lanes == 1 && !is_forced)
        return "one work-item reads a whole cache line from each of many streams";
    if (plan.vector.registers * plan.vector.length > MOST_SPILLING)
        return "it keeps too many values at once to vectorise in reasonable time";
    /* The scalar path also pays for a loop round, and a save and restore, at each barrier. */
    if (plan.gain < (k->has_barriers ? 0.5 : 1) && !is_forced)
        return plan.vector.scattered_cost > plan.vector.cost / 2
                   ? "its accesses are too scattered for a vector to be faster"
                   : "a vector would not be faster";
    adopt(k, &plan);
    widen_further(k, &plan);
    return NULL;
}

void bt_choose_lanes(struct bt_kernel *k)
{
    const char *objection = NULL;
    k->lanes = 1;
    k->interrupts_vectors = k->has_barriers;
    if (k->has_sub_groups) {
        bt_canonicalise_flow(k->target, k->item);
        k->interrupts_vectors |= bt_mark_yields(k);
        k->lanes = BT_SUB_GROUP_SIZE;
        k->is_linear = !k->has_full_groups || k->local_size[0] % BT_SUB_GROUP_SIZE != 0;
    } else {
        objection = choose_vector(k);
    }
    if (objection)
        bt_remark(k, "scalar: %s", objection);
    else
        bt_remark(k, "%u lanes%s%s", k->lanes, k->axis == 1 ? ", along y" : "",
                  k->keeps_whole ? ", with each work-item's vectors kept whole" : "");
}
