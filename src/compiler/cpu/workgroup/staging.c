/* A region that keeps nothing for its work-items, as one that fills a tile, need not have the
 * kernel's lanes. It gets those that suit its own accesses.
 *
 *   before:  for (...) { tile[y][x] = in[...]; barrier(); sum += ...; barrier(); }  all along y
 *   after:   for (...) { barrier(); tile[y][x] = in[...]; barrier();                along x
 *                        sum += ...; barrier(); }                                   along y
 *
 * Both passes require: bt_canonicalise_flow().
 */
#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/prepare/plan.h"
#include "compiler/cpu/workgroup/passes.h"

static const double worthwhile = 1.3; /* times the kernel's own gain */

static bool may_replan(const struct bt_kernel *k)
{
    return k->local_size[0] && !k->cpu->is_linear && !k->has_sub_groups && !bt_is_checked(k);
}

static bool is_scattered(const struct bt_kernel *k, const struct bt_shapes *shapes,
                         LLVMValueRef inst)
{
    if (!bt_is_plain_access(inst) || bt_is_uniform(shapes, inst))
        return false;
    struct bt_access access = bt_classify_access(k->cpu->target, shapes, inst);
    return access.pattern == BT_SCATTERED || access.certainty == BT_POSSIBLE;
}

/* ---- A barrier at the head of a loop keeps the code around the loop out of its first region ----
 */

static bool starts_with_scattered_staging(const struct bt_kernel *k, const struct bt_shapes *shapes,
                                          const struct bt_flow_node *loop)
{
    bool scatters = false, fills = false, ends = false;
    struct bt_list blocks = {0};
    bt_list_add(&blocks, loop->block);
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        BT_FOR_INSTRUCTIONS (inst, block) {
            if (bt_calls(inst, BT_BARRIER)) {
                ends = true;
                break;
            }
            scatters |= is_scattered(k, shapes, inst);
            fills |= LLVMIsAStoreInst(inst) && bt_space_of(bt_address_of(inst)) == BT_LOCAL;
            for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
                if (bt_flow_contains(loop,
                                     bt_flow_node_of(shapes->flow, LLVMGetSuccessor(inst, i))))
                    bt_list_add_once(&blocks, LLVMGetSuccessor(inst, i));
        }
    }
    return scatters && fills && ends;
}

void bt_isolate_staging(struct bt_kernel *k)
{
    if (!may_replan(k) || k->cpu->lanes == 1)
        return;
    const struct bt_shapes *shapes = bt_item_shapes(k, k->item, false), *in_group = NULL;
    BT_FOR_EACH (struct bt_flow_node *, loop, shapes->flow->nodes) {
        if (!loop->header || !starts_with_scattered_staging(k, shapes, loop))
            continue;
        in_group = in_group ? in_group : bt_item_shapes(k, k->item, true);
        bt_position_at_start(k->b, loop->block);
        if (bt_all_or_none_reach(in_group, loop->block))
            bt_call(k->b, LLVMGetNamedFunction(k->module, BT_BARRIER), NULL, 0);
    }
}

/* ---- The lanes of each region ---- */

/* What is saved lies by the kernel's lanes, and a subroutine has them too. Volatile and atomic
 * accesses may count on them. */
static bool depends_on_lanes(LLVMValueRef region)
{
    BT_FOR_CODE (inst, region)
        if (LLVMIsAAllocaInst(inst) || (bt_address_of(inst) && !bt_is_plain_access(inst)) ||
            (LLVMIsACallInst(inst) && !bt_calls(inst, "llvm.")))
            return true;
    return LLVMGetFirstUse(LLVMGetParam(region, BT_PARAM_SAVED)) ||
           LLVMGetFirstUse(LLVMGetParam(region, BT_PARAM_PRIVATE)) ||
           LLVMGetFirstUse(LLVMGetParam(region, BT_ITEM_LANE));
}

static void plan_region(struct bt_kernel *k, struct bt_region *region)
{
    struct bt_estimate as_it_is =
        bt_estimate_vector(k->cpu->target, bt_item_shapes(k, region->function, false));
    if (as_it_is.scattered_cost < as_it_is.cost / 4)
        return;

    struct bt_kernel alone = *k;
    alone.item = region->function;
    struct bt_plan own = bt_plan_along(&alone, k->cpu->axis), best = own;
    if (!LLVMGetFirstUse(bt_param(&alone, BT_ITEM_LINEAR_ID))) {
        struct bt_plan turned = bt_plan_along(&alone, !k->cpu->axis);
        if (!turned.is_linear && turned.gain > worthwhile * own.gain)
            best = turned;
    }
    if (best.gain < 1)
        best = (struct bt_plan){.lanes = 1};
    else if (best.axis == k->cpu->axis && best.is_aos == k->cpu->is_aos)
        return;
    region->layout = (struct bt_layout){best.lanes, best.axis, best.is_aos};
    bt_remark(k, "region %u has %u lanes of its own%s", region->number, best.lanes,
              best.axis == 1 ? ", along y" : "");
}

void bt_plan_regions(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions)
        if (k->has_barriers && may_replan(k) && !depends_on_lanes(region->function))
            plan_region(k, region);
}
