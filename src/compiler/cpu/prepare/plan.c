/* Takes the vector form's first steps on copies of the item function, and estimates the results. */
#include "compiler/cpu/prepare/plan.h"

#include "compiler/cpu/analysis/aos.h"
#include "compiler/cpu/analysis/pressure.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/debug_options.h"

static void reshape_for_lanes(struct bt_kernel *k)
{
    if (k->cpu->is_linear)
        bt_linearise_ids(k);
    bt_expand_copies(k, k->item);
    bt_canonicalise_flow(k->machine, k->item);
    bt_blend_small_arrays(k, k->item);
    bt_unroll_rows(k);
}

/* They cost little either way, but the estimates would take them for work that a vector shares. */
static void leave_out_checks(struct bt_kernel *trial)
{
    BT_FOR_CODE (inst, trial->item)
        if (bt_calls(inst, BT_CHECK))
            LLVMInstructionEraseFromParent(inst);
    bt_run_function_passes(trial->machine, trial->item, "adce");
}

void bt_adopt_plan(struct bt_kernel *k, const struct bt_plan *plan)
{
    k->cpu->axis = plan->axis;
    k->cpu->lanes = plan->lanes;
    k->cpu->is_linear = plan->is_linear;
    k->cpu->is_aos = plan->is_aos;
}

static void lay_out(struct bt_kernel *trial)
{
    struct bt_list item_alone = {0};
    bt_list_add(&item_alone, trial->item);
    bt_place_private_memory_of(trial, item_alone);
    bt_canonicalise_flow(trial->machine, trial->item);
    bt_split_id_bits(trial, trial->item);
    bt_merge_accesses(trial, trial->item, bt_item_shapes(trial, trial->item, false));
}

/* `alone` is the cost of one work-item on the scalar path. */
static void estimate_gain(struct bt_plan *plan, const struct bt_kernel *trial,
                          const struct bt_shapes *shapes, double alone)
{
    plan->vector = bt_estimate_vector(trial->cpu->target, shapes);
    plan->gain = plan->lanes * (alone + plan->vector.scalar_penalty) / plan->vector.cost;
}

static bool uses_vectors(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (!LLVMIsALoadInst(inst) &&
            bt_is_kind(LLVMTypeOf(LLVMIsAStoreInst(inst) ? LLVMGetOperand(inst, 0) : inst),
                       LLVMVectorTypeKind))
            return true;
    return false;
}

/* What another plan must gain to be better. The estimates make light of spilling. */
static double gain_to_beat(const struct bt_kernel *k, const struct bt_plan *plan)
{
    return plan->gain * (plan->vector.registers > bt_usable_registers(k->cpu->target) ? 0.8 : 1);
}

static struct bt_plan try_aos(const struct bt_kernel *k, struct bt_plan plan, double alone)
{
    struct bt_kernel trial = bt_trial_copy(k);
    struct bt_plan best = {0};
    trial.cpu->is_aos = plan.is_aos = true;
    trial.item = bt_clone_function(trial.item);
    lay_out(&trial);
    for (; plan.lanes >= 2; plan.lanes /= 2) {
        trial.cpu->lanes = plan.lanes;
        const struct bt_shapes *shapes = bt_item_shapes(&trial, trial.item, false);
        if (!bt_has_aos_form(trial.cpu->target, shapes))
            break;
        estimate_gain(&plan, &trial, shapes, alone);
        if (plan.gain > gain_to_beat(k, &best) || best.lanes > plan.max_lanes)
            best = plan;
    }
    LLVMDeleteFunction(trial.item);
    return best;
}

/* Half the lanes still fill the registers where values have 64 bits, and need half as many. */
static struct bt_plan try_soa(const struct bt_kernel *k, struct bt_plan plan, double alone)
{
    struct bt_kernel trial = bt_trial_copy(k);
    bt_scalarise(trial.machine, trial.item);
    lay_out(&trial);
    estimate_gain(&plan, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    if (plan.vector.registers <= bt_usable_registers(trial.cpu->target) ||
        bt_is_skipped("fewer-lanes"))
        return plan;
    struct bt_plan half = plan;
    trial.cpu->lanes = half.lanes /= 2;
    estimate_gain(&half, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    return half.gain > plan.gain ? half : plan;
}

struct bt_plan bt_plan_along(const struct bt_kernel *k, unsigned axis)
{
    struct bt_kernel trial = bt_trial_copy(k);
    struct bt_plan plan = {.axis = axis,
                           .lanes = k->cpu->target->vector_bytes / 4,
                           .is_linear = axis == 0 && k->local_size[0] != 0 &&
                                        k->local_size[0] < BT_MIN_LANES &&
                                        !bt_is_skipped("lanes-across-rows")};
    bt_adopt_plan(&trial, &plan);
    uint32_t row = bt_row_length(&trial);
    if (row != 0 && row < BT_MIN_LANES)
        return plan;
    while (row != 0 && plan.lanes / 2 >= row)
        trial.cpu->lanes = plan.lanes /= 2;

    /* Both costs are of the same loops, since the estimates do not know their lengths. */
    trial.item = bt_clone_function(k->item);
    if (bt_is_checked(k))
        leave_out_checks(&trial);
    reshape_for_lanes(&trial);
    bt_canonicalise_flow(k->machine, trial.item);
    double alone = bt_estimate_scalar(k->cpu->target, trial.item);
    plan.max_lanes =
        BT_MIN(BT_MAX_LANES, bt_max_lanes_for_streams(bt_item_shapes(&trial, trial.item, false)));
    bool may_be_aos = uses_vectors(trial.item) && !bt_is_skipped("aos");
    struct bt_plan aos = may_be_aos ? try_aos(&trial, plan, alone) : (struct bt_plan){0};
    plan = try_soa(&trial, plan, alone);
    LLVMDeleteFunction(trial.item);

    if (aos.lanes && plan.lanes > plan.max_lanes)
        return aos;
    return aos.gain > gain_to_beat(k, &plan) ? aos : plan;
}
