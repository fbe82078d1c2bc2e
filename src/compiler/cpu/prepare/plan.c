/* Takes the vector form's first steps on copies of the item function, and estimates the results. */
#include "compiler/cpu/prepare/plan.h"

#include "compiler/cpu/vectorise/aos.h"
#include "compiler/cpu/vectorise/vectorise.h"
#include "compiler/lower/subroutines.h"

static void reshape_memory(struct bt_kernel *k, LLVMValueRef function)
{
    bt_expand_copies(k, function);
    bt_canonicalise_flow(k->target, function);
    bt_blend_small_arrays(k, function);
}

static void reshape_for_lanes(struct bt_kernel *k)
{
    if (k->is_linear)
        bt_linearise_ids(k);
    reshape_memory(k, k->item);
    bt_unroll_rows(k);
}

void bt_prepare_for_lanes(struct bt_kernel *k)
{
    struct bt_list functions = bt_item_functions(k);
    if (k->lanes > 1) {
        reshape_for_lanes(k);
        if (!k->is_aos)
            bt_scalarise(k->target, k->item);
        for (unsigned i = 1; i < functions.count; i++)
            reshape_memory(k, functions.items[i]);
    }
    bt_place_private_memory(k, functions);

    /* The item function gets the same as it is cut into regions. */
    for (unsigned i = 1; i < functions.count && k->lanes > 1; i++) {
        bt_annotate_aliasing(k, functions.items[i]);
        bt_run_function_passes(k->target, functions.items[i],
                               "early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
    }
}

void bt_adopt_plan(struct bt_kernel *k, const struct bt_plan *plan)
{
    k->axis = plan->axis;
    k->lanes = plan->lanes;
    k->is_linear = plan->is_linear;
    k->is_aos = plan->is_aos;
}

static void lay_out(struct bt_kernel *trial)
{
    struct bt_list item_alone = {0};
    bt_list_add(&item_alone, trial->item);
    bt_place_private_memory(trial, item_alone);
    bt_canonicalise_flow(trial->target, trial->item);
    bt_merge_accesses(trial, trial->item, bt_item_shapes(trial, trial->item, false));
}

/* `alone` is the cost of one work-item on the scalar path. */
static void estimate_gain(struct bt_plan *plan, const struct bt_kernel *trial,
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

static struct bt_plan try_aos(struct bt_kernel trial, struct bt_plan plan, double alone)
{
    struct bt_plan best = {0};
    trial.is_aos = plan.is_aos = true;
    trial.item = bt_clone_function(trial.item);
    lay_out(&trial);
    for (; plan.lanes >= 2; plan.lanes /= 2) {
        trial.lanes = plan.lanes;
        const struct bt_shapes *shapes = bt_item_shapes(&trial, trial.item, false);
        if (!bt_has_aos_form(trial.target, shapes))
            break;
        estimate_gain(&plan, &trial, shapes, alone);
        if (plan.gain > best.gain || best.lanes > plan.max_lanes)
            best = plan;
    }
    LLVMDeleteFunction(trial.item);
    return best;
}

/* Half the lanes still fill the registers where values have 64 bits, and need half as many. */
static struct bt_plan try_soa(struct bt_kernel trial, struct bt_plan plan, double alone)
{
    bt_scalarise(trial.target, trial.item);
    lay_out(&trial);
    estimate_gain(&plan, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    if (plan.vector.registers <= bt_usable_registers(trial.target))
        return plan;
    struct bt_plan half = plan;
    trial.lanes = half.lanes /= 2;
    estimate_gain(&half, &trial, bt_item_shapes(&trial, trial.item, false), alone);
    return half.gain > plan.gain ? half : plan;
}

struct bt_plan bt_plan_along(const struct bt_kernel *k, unsigned axis)
{
    struct bt_kernel trial = *k;
    struct bt_plan plan = {.axis = axis,
                           .lanes = k->target->vector_bytes / 4,
                           .is_linear = axis == 0 && k->local_size[0] != 0 &&
                                        k->local_size[0] < BT_MIN_LANES};
    bt_adopt_plan(&trial, &plan);
    uint32_t row = bt_row_length(&trial);
    if (row != 0 && row < BT_MIN_LANES)
        return plan;
    while (row != 0 && plan.lanes / 2 >= row)
        trial.lanes = plan.lanes /= 2;

    /* Both costs are of the same loops, since the estimates do not know their lengths. */
    trial.item = bt_clone_function(k->item);
    reshape_for_lanes(&trial);
    bt_canonicalise_flow(k->target, trial.item);
    double alone = bt_estimate_scalar(k->target, trial.item);
    plan.max_lanes =
        BT_MIN(BT_MAX_LANES, bt_max_lanes_for_streams(bt_item_shapes(&trial, trial.item, false)));
    struct bt_plan aos =
        uses_vectors(trial.item) ? try_aos(trial, plan, alone) : (struct bt_plan){0};
    plan = try_soa(trial, plan, alone);
    LLVMDeleteFunction(trial.item);

    bool spills = plan.vector.registers > bt_usable_registers(k->target);
    if (aos.lanes && plan.lanes > plan.max_lanes)
        return aos;
    return aos.gain > (spills ? 0.8 : 1) * plan.gain ? aos : plan;
}
