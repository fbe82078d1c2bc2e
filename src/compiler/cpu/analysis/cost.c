#include "compiler/cpu/analysis/cost.h"

#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/analysis/operations.h"
#include "compiler/cpu/analysis/pressure.h"
#include "compiler/cpu/x86/halves.h"
#include "compiler/ir/vectors.h"

#include <math.h>

static const double iterations_of_a_loop = 12;
static const double waste_of_divergent_loop = 1.6; /* it runs as long as its slowest lane */
static const double scalar_operation = 0.3, vector_operation = 0.6;
static const double branch_on_data = 2, builtin_call = 30, subroutine_call = 300;
static const double scalar_access = 0.5, cache_line_fetch = 2.5, wait_for_load = 3;
static const double lane_of_gather = 1.1, lane_of_loads = 1.5, lane_of_scatter = 2.5,
                    lane_of_bytes = 2, lane_of_rows = 1.2, lane_of_loop = 2;

enum { FEW_LANES = 8, LONGEST_CHASE = 40 };

static bool is_slow_arithmetic(LLVMValueRef inst)
{
    return bt_opcode(inst) == LLVMFDiv || bt_calls(inst, "llvm.sqrt.") ||
           (bt_is_division(inst) && !LLVMIsConstant(LLVMGetOperand(inst, 1)));
}

static bool is_real_call(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) && !bt_calls(inst, "llvm.") && !bt_calls(inst, "__bt_");
}

static bool is_free(LLVMValueRef inst)
{
    switch (bt_opcode(inst)) {
    case LLVMPHI:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMGetElementPtr:
    case LLVMExtractValue:
    case LLVMAlloca: return true;
    default: return false;
    }
}

static double scalar_cost(const struct bt_subtarget *target, LLVMValueRef inst)
{
    LLVMTypeRef type = bt_address_of(inst) ? bt_accessed_type(inst) : LLVMTypeOf(inst);
    double registers = fmax(1, bt_registers_for(target, inst, type, 1));
    if (is_free(inst) || bt_opcode(inst) == LLVMSExt || bt_opcode(inst) == LLVMZExt)
        return 0;
    if (bt_address_of(inst) && LLVMIsAtomic(inst) && !LLVMIsALoadInst(inst))
        return bt_space_of(bt_address_of(inst)) == BT_LOCAL ? 3 * scalar_access : 15;
    if (bt_address_of(inst))
        return scalar_access * registers;
    if (is_real_call(inst))
        return bt_calls_subroutine(inst) ? subroutine_call : builtin_call;
    /* No conditional move takes a float, so the back end mostly makes a branch of it. */
    if (LLVMIsASelectInst(inst) && !target->has_mask_registers && bt_is_real(type))
        return branch_on_data;
    if (is_slow_arithmetic(inst))
        return bt_is_division(inst) ? 7.0 * bt_element_count(type) : 4 * registers;
    if (bt_is_division(inst) && !bt_is_kind(type, LLVMVectorTypeKind))
        return 4 * scalar_operation;
    return (bt_is_kind(type, LLVMVectorTypeKind) ? vector_operation : scalar_operation) * registers;
}

/* Of the halves that go into an operation or come out of it, for so many lanes. */
static double conversion_cost(const struct bt_subtarget *target, LLVMValueRef inst, unsigned lanes)
{
    unsigned floats = lanes * bt_element_count(LLVMTypeOf(inst));
    double registers = ceil((double)floats * sizeof(float) / target->vector_bytes);
    return bt_conversion_steps(target, inst) *
           (floats == 1 ? scalar_operation : vector_operation * registers);
}

static double cost_per_lane(const struct bt_subtarget *target, unsigned lanes, LLVMValueRef inst)
{
    return lanes * (scalar_cost(target, inst) + lane_of_loop);
}

static double scattered_lane_cost(const struct bt_subtarget *target, const struct bt_access *access,
                                  LLVMValueRef inst)
{
    if (access->element_count > 1 && !access->uses_hardware)
        return lane_of_rows;
    if (!LLVMIsALoadInst(inst))
        return lane_of_scatter;
    if (access->uses_hardware)
        return lane_of_gather;
    bool is_narrow = access->element_bytes < 4 && access->is_irregular;
    return is_narrow && !target->has_mask_registers ? lane_of_bytes : lane_of_loads;
}

static double access_cost(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                          LLVMValueRef inst)
{
    unsigned lanes = shapes->options.lanes;
    struct bt_access access = bt_classify_access(target, shapes, inst);
    if (access.pattern == BT_PER_LANE)
        return cost_per_lane(target, lanes, inst);

    double registers = fmax(1, (double)lanes * access.element_bytes / target->vector_bytes);
    double shuffles = registers * access.element_count * log2(access.element_count);
    if (access.pattern == BT_TABLE)
        return access.table_registers * (scalar_access + vector_operation * registers) + 1;
    if (access.is_aos) {
        double rows = lanes * 2 * scalar_cost(target, inst);
        registers = fmax(1, bt_registers_for(target, inst, bt_accessed_type(inst), lanes));
        return access.pattern == BT_SCATTERED || access.certainty == BT_POSSIBLE
                   ? rows
                   : registers * scalar_access;
    }
    double scattered = lanes * scattered_lane_cost(target, &access, inst) + shuffles;
    double patterned = access.pattern == BT_INTERLEAVED
                           ? registers * access.record_length * (1 + log2(access.record_length))
                           : registers;
    if (access.pattern == BT_SCATTERED)
        return scattered;
    return access.certainty == BT_POSSIBLE ? (patterned + 3 * scattered) / 4 : patterned;
}

static double division_cost(const struct bt_subtarget *target, unsigned lanes, LLVMValueRef inst,
                            double registers)
{
    switch (bt_division_method(target, inst)) {
    case BT_DIVIDE_AS_REALS: return (is_slow_arithmetic(inst) ? 24 : 8) * registers;
    /* The lanes' divisions overlap, where one work-item's mostly wait for each other. */
    case BT_DIVIDE_PER_LANE: return lanes * scalar_cost(target, inst);
    default: return vector_operation * registers;
    }
}

static double aos_cost(const struct bt_subtarget *target, unsigned lanes, LLVMValueRef inst)
{
    if (is_free(inst))
        return 0;
    LLVMTypeRef type = LLVMTypeOf(inst), given = LLVMTypeOf(LLVMGetOperand(inst, 0));
    double registers = fmax(1, fmax(bt_registers_for(target, inst, type, lanes),
                                    bt_registers_for(target, inst, given, lanes)));
    /* Vectors of three straddle the registers. */
    if (bt_element_count(type) % 3 == 0 || bt_element_count(given) % 3 == 0)
        registers *= 3;
    return (is_slow_arithmetic(inst) ? 10 : vector_operation) * registers;
}

static double vector_cost(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                          LLVMValueRef inst)
{
    unsigned lanes = shapes->options.lanes;
    if (bt_shape_of(shapes, inst).certainty <= BT_LIKELY)
        return scalar_cost(target, inst);
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
        return access_cost(target, shapes, inst);
    if (shapes->options.is_aos && bt_involves_vectors(inst))
        return aos_cost(target, lanes, inst);
    if (bt_combines_atomic(shapes, inst))
        return scalar_cost(target, inst) + 8;
    if (is_free(inst) || LLVMIsAExtractElementInst(inst) || LLVMIsAInsertElementInst(inst))
        return 0;

    double registers = fmax(1, bt_registers_for(target, inst, LLVMTypeOf(inst), lanes));
    if (bt_adds_to_local_row(shapes, inst))
        return scalar_cost(target, inst) * registers;
    if (LLVMIsACallInst(inst) && bt_has_vector_form(inst))
        return 2 * scalar_cost(target, inst) * registers;
    if (bt_address_of(inst) || is_real_call(inst))
        return cost_per_lane(target, lanes, inst);
    if (bt_is_division(inst))
        return division_cost(target, lanes, inst, registers);
    if (is_slow_arithmetic(inst))
        return 10 * registers;
    return vector_operation * registers;
}

/* How often each node runs for one run of the function, by node id. */
static double *find_weights(const struct bt_flow *flow)
{
    double *weights = BT_NEW(double, flow->nodes.count);
    BT_FOR_EACH (struct bt_flow_node *, node, flow->nodes) {
        if (node->dominator)
            weights[node->id] = weights[node->dominator->id] * (bt_flow_is_rare(node) ? 0.01 : 1);
        else
            weights[node->id] = node->scope ? weights[node->scope->id] * iterations_of_a_loop : 1;
    }
    return weights;
}

double bt_estimate_scalar(const struct bt_subtarget *target, LLVMValueRef function)
{
    const struct bt_flow *flow = bt_analyse_flow(function);
    const double *weights = find_weights(flow);
    double cost = 0;
    BT_FOR_EACH (struct bt_flow_node *, node, flow->blocks)
        BT_FOR_INSTRUCTIONS (inst, node->block)
            cost +=
                weights[node->id] * (scalar_cost(target, inst) + conversion_cost(target, inst, 1));
    return cost;
}

static bool is_scattered(const struct bt_access *access)
{
    return access->pattern == BT_SCATTERED || access->certainty == BT_POSSIBLE;
}

/* Whether a later iteration's address depends on what the load finds. */
static bool is_pointer_chase(const struct bt_shapes *shapes, LLVMValueRef load)
{
    struct bt_list chain = {0};
    bt_list_add(&chain, load);
    for (unsigned done = 0; done < chain.count; done++) {
        for (unsigned i = 0; i < bt_operand_count(chain.items[done]); i++) {
            LLVMValueRef source = LLVMGetOperand(chain.items[done], i);
            if (source == load)
                return true;
            if (chain.count < LONGEST_CHASE && LLVMIsAInstruction(source) &&
                !bt_is_uniform(shapes, source))
                bt_list_add_once(&chain, source);
        }
    }
    return false;
}

static void add_access(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                       LLVMValueRef inst, bool in_loop, struct bt_estimate *block)
{
    struct bt_access access = bt_classify_access(target, shapes, inst);
    /* Neighbouring work-items share a patterned access's cache line. Alone in a loop, one wastes
     * most of it. */
    if (is_scattered(&access)) {
        double cost = access_cost(target, shapes, inst);
        block->scattered_cost += cost;
        if (in_loop && LLVMIsALoadInst(inst) && bt_space_of(bt_address_of(inst)) == BT_LOCAL)
            block->tile_cost += cost;
        if (in_loop && access.is_irregular && target->gather_is_very_fast &&
            is_pointer_chase(shapes, inst))
            block->scalar_penalty += wait_for_load;
        /* A loop mostly waits for what it looked up, and a few lanes do not fill that time. */
        bool is_awaited = in_loop && LLVMIsALoadInst(inst) && access.element_count == 1 &&
                          shapes->options.lanes <= FEW_LANES;
        block->rows_cost += access.is_irregular && (access.uses_hardware || is_awaited) ? 0 : cost;
    } else if (in_loop && access.pattern != BT_SAME_ADDRESS && access.pattern != BT_TABLE &&
               bt_space_of(bt_address_of(inst)) == BT_GLOBAL) {
        block->scalar_penalty += cache_line_fetch;
    }
}

static struct bt_estimate estimate_block(const struct bt_subtarget *target,
                                         const struct bt_shapes *shapes,
                                         const struct bt_flow_node *node)
{
    struct bt_estimate block = {0};
    BT_FOR_INSTRUCTIONS (inst, node->block) {
        bool varies = bt_shape_of(shapes, inst).certainty == BT_VARYING;
        block.cost += vector_cost(target, shapes, inst);
        block.cost += conversion_cost(target, inst, varies ? shapes->options.lanes : 1);
        block.length += varies ? 1 + bt_conversion_steps(target, inst) : 0;
        if (node->depth > 0 && bt_is_uniform(shapes, inst))
            block.shared_cost += scalar_cost(target, inst);
        block.has_recurrence |= varies && LLVMIsAPHINode(inst) && bt_flow_is_header(node);
        if (varies && bt_is_plain_access(inst))
            add_access(target, shapes, inst, node->depth > 0, &block);
    }
    return block;
}

struct bt_estimate bt_estimate_vector(const struct bt_subtarget *target,
                                      const struct bt_shapes *shapes)
{
    const double *weights = find_weights(shapes->flow);
    const double *pressure = bt_register_pressure(target, shapes);
    struct bt_estimate total = {0};
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        struct bt_estimate block = estimate_block(target, shapes, node);
        double weight = weights[node->id];
        total.scalar_penalty += weight * block.scalar_penalty;
        if (node->scope && shapes->nodes[node->scope->id].diverges) {
            weight *= waste_of_divergent_loop;
            total.has_divergent_loop = true;
        }
        total.cost += weight * block.cost;
        total.scattered_cost += weight * block.scattered_cost;
        total.tile_cost += weight * block.tile_cost;
        total.shared_cost += weight * block.shared_cost;
        total.rows_cost += weight * block.rows_cost;
        total.registers += weight * block.cost * pressure[node->id];
        total.length += block.length;
        total.has_recurrence |= block.has_recurrence;
    }
    total.registers /= total.cost; /* even a return costs something */
    /* Each value beyond the registers is stored and loaded again. */
    total.cost *= fmin(2, fmax(1, sqrt(total.registers / bt_usable_registers(target))));
    return total;
}
