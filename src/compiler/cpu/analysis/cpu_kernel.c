#include "compiler/cpu/analysis/cpu_kernel.h"

#include "compiler/cpu/analysis/divergence.h"

struct bt_shapes *bt_item_shapes(const struct bt_kernel *k, LLVMValueRef function,
                                 bool across_group)
{
    static const unsigned by_lane[] = {BT_ITEM_LINEAR_ID, BT_ITEM_LANE};
    static const unsigned by_vector[] = {BT_ITEM_LINEAR_ID, BT_ITEM_LANE, BT_ITEM_LIVE_LANES,
                                         BT_PARAM_PRIVATE, BT_PARAM_SAVED};
    const struct bt_shape counting = {BT_PROVEN, 1};
    struct bt_shape *parameters = BT_NEW(struct bt_shape, LLVMCountParams(function));

    /* In a linear vector the ids are worked out from the linear one, and these are the group's. */
    for (unsigned d = 0; d < 3 && !k->cpu->is_linear; d++)
        if (across_group ? k->local_size[d] != 1 : d == k->cpu->axis && k->cpu->lanes > 1)
            parameters[BT_ITEM_LOCAL_ID + d] = parameters[BT_ITEM_GLOBAL_ID + d] =
                across_group ? BT_VARYING_SHAPE : counting;
    for (size_t i = 0; i < BT_COUNT(by_lane) && k->cpu->lanes > 1; i++)
        parameters[by_lane[i]] = counting;
    for (size_t i = 0; i < BT_COUNT(by_vector) && across_group; i++)
        parameters[by_vector[i]] = BT_VARYING_SHAPE;
    for (unsigned i = BT_PARAM_ARGS; i < LLVMCountParams(function); i++)
        parameters[i] = bt_is_subroutine(function) ? BT_VARYING_SHAPE : BT_UNIFORM_SHAPE;

    struct bt_shape_options options = {k->cpu->lanes, parameters, k->has_small_buffers,
                                       across_group, k->cpu->is_aos};
    return bt_analyse_shapes(function, &options);
}

struct bt_kernel bt_trial_copy(const struct bt_kernel *k)
{
    struct bt_kernel copy = *k;
    copy.cpu = BT_NEW(struct bt_cpu_kernel, 1);
    *copy.cpu = *k->cpu;
    return copy;
}

struct bt_kernel bt_as_in_region(const struct bt_kernel *k, const struct bt_region *region)
{
    struct bt_kernel copy = bt_trial_copy(k);
    if (region->layout.lanes) {
        copy.cpu->lanes = region->layout.lanes;
        copy.cpu->axis = region->layout.axis;
        copy.cpu->is_aos = region->layout.is_aos;
    }
    return copy;
}

static void transfer_regions(struct bt_state *state, struct bt_list *regions)
{
    bt_state_record(state, "regions");
    bt_state_list(state, regions, sizeof(struct bt_region));
    BT_FOR_EACH (struct bt_region *, region, *regions) {
        region->number = region_index;
        bt_state_value(state, &region->function);
        BT_STATE_NUMBER(state, region->may_end);
        BT_STATE_NUMBER(state, region->yields);
        BT_STATE_NUMBER(state, region->layout.lanes);
        BT_STATE_NUMBER(state, region->layout.axis);
        BT_STATE_NUMBER(state, region->layout.is_aos);
        bt_state_subset(state, &region->successors, regions);
    }
}

void bt_transfer_cpu_state(struct bt_state *state, struct bt_kernel *k)
{
    struct bt_cpu_kernel *cpu = k->cpu;
    BT_STATE_FIELD(state, cpu, lanes);
    BT_STATE_FIELD(state, cpu, axis);
    BT_STATE_FIELD(state, cpu, rows);
    BT_STATE_FIELD(state, cpu, prefers_columns);
    BT_STATE_FIELD(state, cpu, is_aos);
    BT_STATE_FIELD(state, cpu, is_linear);
    BT_STATE_FIELD(state, cpu, interrupts_vectors);
    BT_STATE_FIELD(state, cpu, private_bytes);
    BT_STATE_FIELD(state, cpu, saved_bytes);
    BT_STATE_FIELD(state, cpu, shared_bytes);

    transfer_regions(state, &cpu->regions);
    bt_state_record(state, "loops");
    bt_state_value(state, &cpu->loops);

    bt_state_record(state, "private_copies");
    bt_state_list(state, &cpu->private_copies, sizeof(struct bt_private_copy));
    BT_FOR_EACH (struct bt_private_copy *, copy, cpu->private_copies) {
        bt_state_type(state, &copy->counter);
        BT_STATE_NUMBER(state, copy->argument);
        BT_STATE_NUMBER(state, copy->offset);
    }
}
