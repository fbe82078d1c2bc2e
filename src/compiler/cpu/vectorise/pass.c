#include "compiler/cpu/vectorise/pass.h"

#include "compiler/cpu/analysis/aos.h"
#include "compiler/cpu/analysis/divergence.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/vectorise/explain.h"
#include "compiler/cpu/vectorise/rounds.h"
#include "compiler/cpu/vectorise/vectorise.h"
#include "compiler/cpu/workgroup/polls.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"

/* A region that has no AoS form after all is SoA by itself: its saved values lie alike. */
static const struct bt_shapes *choose_layout(struct bt_kernel *k, LLVMValueRef scalar)
{
    const struct bt_shapes *shapes = bt_item_shapes(k, scalar, false);
    if (!k->cpu->is_aos || bt_has_aos_form(k->cpu->target, shapes))
        return shapes;
    struct bt_kernel soa = bt_trial_copy(k);
    soa.cpu->is_aos = false;
    bt_scalarise(k->machine, scalar);
    bt_canonicalise_flow(k->machine, scalar);
    bt_merge_accesses(&soa, scalar, bt_item_shapes(&soa, scalar, false));
    return bt_item_shapes(&soa, scalar, false);
}

static void vectorise_region(struct bt_kernel *k, struct bt_region *region,
                             struct bt_callees *callees)
{
    LLVMValueRef scalar = region->function;
    if (region->layout.lanes && !k->cpu->is_aos) {
        bt_scalarise(k->machine, scalar);
        bt_canonicalise_flow(k->machine, scalar);
    }
    const struct bt_shapes *shapes = choose_layout(k, scalar);
    bt_explain_region(k, scalar, shapes);

    bool all_are_full = k->has_full_groups && bt_row_length(k) % k->cpu->lanes == 0 &&
                        !bt_is_skipped("full-vectors");
    region->function =
        bt_vectorise(k->cpu->target, scalar, shapes,
                     all_are_full ? NULL : LLVMGetParam(scalar, BT_ITEM_LIVE_LANES), callees);
    LLVMDeleteFunction(scalar);
}

static void vectorise_callee(struct bt_kernel *k, const struct bt_callee *form,
                             struct bt_callees *callees)
{
    struct bt_shape_options options = {.lanes = k->cpu->lanes,
                                       .parameters = form->parameters,
                                       .small_buffers = k->has_small_buffers};
    LLVMValueRef scalar = bt_clone_function(form->scalar);
    bt_scalarise(k->machine, scalar);
    bt_canonicalise_flow(k->machine, scalar);
    bt_merge_accesses(k, scalar, bt_analyse_shapes(scalar, &options));
    const struct bt_shapes *shapes = bt_analyse_shapes(scalar, &options);
    bt_vectorise_callee(k->cpu->target, form, scalar, shapes, callees);
    if (bt_is_subroutine(scalar)) {
        bt_explain_region(k, scalar, shapes);
        bt_attach_debug_scope(k, form->wide, form->scalar);
        bt_request_polls_in(k, form->wide);
    }
    LLVMDeleteFunction(scalar);
}

void bt_vectorise_regions(struct bt_kernel *k)
{
    struct bt_callees callees = {.fixed_parameters = BT_PARAM_ARGS};
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions) {
        struct bt_kernel own = bt_as_in_region(k, region);
        if (own.cpu->lanes > 1)
            vectorise_region(&own, region, &callees);
    }
    BT_FOR_EACH (struct bt_callee *, form, callees.all)
        vectorise_callee(k, form, &callees);
}

void bt_vectorise_own_loops(struct bt_kernel *k)
{
    if (k->is_unoptimised || bt_is_checked(k) || k->variant->flags & BT_VARIANT_SCALAR)
        return;
    struct bt_kernel wide = bt_trial_copy(k);
    wide.cpu->lanes = k->cpu->target->vector_bytes / sizeof(float);
    struct bt_callees callees = {.fixed_parameters = BT_PARAM_ARGS};
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions)
        bt_vectorise_rounds(&wide, region, &callees);
    BT_FOR_EACH (struct bt_callee *, form, callees.all)
        vectorise_callee(&wide, form, &callees);
}
