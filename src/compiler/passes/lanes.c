/* Decides how many work-items run at once, by trying the vector form's first steps on a copy. */
#include "compiler/passes/kernel.h"
#include "compiler/vectoriser/cost.h"
#include "compiler/vectoriser/vectoriser.h"

enum {
    LEAST_LANES = 4,
    MOST_LANES = 64,
    MOST_WIDENED_LENGTH = 1200, /* instructions, times the registers that each fills */
    LONG_CHAIN = 40, /* instructions that the processor no longer overlaps with the next vector's */
};

void bt_prepare_for_lanes(struct bt_kernel *k)
{
    if (k->is_linear)
        bt_linearise_ids(k);
    if (k->lanes > 1) {
        bt_expand_copies(k);
        bt_canonicalise_flow(k->target, k->item);
        bt_blend_small_arrays(k);
        bt_scalarise(k->target, k->item);
    }
    bt_place_private_memory(k);
}

static struct bt_estimate try_lanes(const struct bt_kernel *k)
{
    struct bt_kernel trial = *k;
    trial.item = bt_clone_function(k->item, NULL);
    bt_prepare_for_lanes(&trial);
    bt_canonicalise_flow(k->target, trial.item);
    bt_merge_accesses(&trial, trial.item);
    struct bt_estimate estimate =
        bt_estimate_vector(k->target, bt_item_shapes(&trial, trial.item, false));
    LLVMDeleteFunction(trial.item);
    return estimate;
}

/* Several registers at a time hide the latency of a chain of operations, while they last. */
static void widen_further(struct bt_kernel *k, const struct bt_estimate *estimate)
{
    uint32_t row = bt_row_length(k);
    if (row == 0 || (!estimate->waits_on_itself && estimate->length < LONG_CHAIN))
        return;
    for (unsigned times = 2; k->lanes < MOST_LANES && times <= 4; times *= 2) {
        bool fills_rows = row % (2 * k->lanes) == 0 || row >= 8 * k->lanes;
        if (!fills_rows || times * estimate->registers > k->target->vector_registers ||
            times * estimate->length > MOST_WIDENED_LENGTH)
            return;
        k->lanes *= 2;
    }
}

/* Returns why not, if the kernel is better off scalar. */
static const char *choose_vector(struct bt_kernel *k)
{
    if (k->variant->flags & BT_VARIANT_SCALAR)
        return "as asked";
    if (k->debug_scope && k->is_unoptimised)
        return "so that a debugger can follow one work-item";
    k->is_linear = k->local_size[0] != 0 && k->local_size[0] < LEAST_LANES;
    uint32_t row = bt_row_length(k);
    if (row != 0 && row < LEAST_LANES)
        return "its work-groups are too small to fill a vector";
    k->lanes = k->target->vector_bytes / 4;
    while (row != 0 && k->lanes / 2 >= row)
        k->lanes /= 2;

    LLVMValueRef scalar = bt_clone_function(k->item, NULL);
    bt_canonicalise_flow(k->target, scalar);
    bool may_wait = bt_loops_that_may_wait(bt_analyse_flow(scalar)).count > 0;
    double scalar_cost = bt_estimate_scalar(k->target, scalar);
    LLVMDeleteFunction(scalar);
    if (may_wait)
        return "a loop depends on an atomic or volatile read, and might wait for another lane";

    struct bt_estimate vector = try_lanes(k);
    scalar_cost += vector.scalar_penalty;
    bt_remark(k, "estimated cycles for a work-item: %.1f alone, %.1f in a vector (%.0f registers)",
              scalar_cost, vector.cost / k->lanes, vector.registers);
    /* The scalar path also pays for a loop round, and a save and restore, at each barrier. */
    if (!(k->variant->flags & BT_VARIANT_VECTOR) &&
        scalar_cost * (k->has_barriers ? 2 : 1.25) < vector.cost / k->lanes)
        return "its accesses are too scattered for a vector to be faster";
    widen_further(k, &vector);
    return NULL;
}

void bt_choose_lanes(struct bt_kernel *k)
{
    const char *objection = NULL;
    k->interrupts_vectors = k->has_barriers;
    if (k->has_sub_groups) {
        bt_canonicalise_flow(k->target, k->item);
        k->interrupts_vectors |= bt_mark_yields(k);
        k->lanes = BT_SUB_GROUP_SIZE;
        k->is_linear = !k->has_full_groups || k->local_size[0] % BT_SUB_GROUP_SIZE != 0;
    } else {
        objection = choose_vector(k);
    }
    if (objection) {
        k->lanes = 1;
        k->is_linear = false;
        bt_remark(k, "scalar: %s", objection);
    } else {
        bt_remark(k, "%u lanes", k->lanes);
    }
}
