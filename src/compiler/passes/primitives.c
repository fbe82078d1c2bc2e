/* Replaces the built-in library's questions with their answers, and variables with their addresses.
 *
 *   before:  %i = call i64 @__bt_item(BT_ITEM_LOCAL_ID, 0, 0)
 *            store i64 %i, ptr addrspace(3) @tile
 *   after:   store i64 %local_id.x, ptr addrspace(3) %tile
 *
 * Requires: everything inlined into the item function, and its variables in registers.
 */
#include "compiler/passes/kernel.h"

static LLVMValueRef item_value(const struct bt_kernel *k, unsigned which, unsigned dimension)
{
    uint32_t size = k->local_size[dimension];
    if (which == BT_ITEM_LOCAL_SIZE ? k->has_full_groups : which == BT_ITEM_ENQUEUED_SIZE && size)
        return bt_i64(k->b, size);
    return bt_param(k, which + dimension);
}

static LLVMValueRef answer_item(struct bt_kernel *k, LLVMValueRef call)
{
    unsigned which = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    LLVMValueRef dimension = LLVMGetOperand(call, 1), answer = LLVMGetOperand(call, 2);
    k->tests_address_spaces |= which >= BT_ITEM_LOCAL_START;
    k->has_sub_groups |= which == BT_ITEM_LANE;
    if (which >= BT_ITEM_LINEAR_ID)
        return bt_param(k, which);
    for (unsigned d = 0; d < 3; d++)
        answer =
            LLVMBuildSelect(k->b, LLVMBuildICmp(k->b, LLVMIntEQ, dimension, bt_i32(k->b, d), ""),
                            item_value(k, which, d), answer, "");
    return answer;
}

static LLVMValueRef image_format(struct bt_kernel *k, LLVMValueRef image)
{
    for (unsigned i = 0; i < k->arg_count; i++)
        if (image == bt_param(k, BT_PARAM_ARGS + i) && k->variant->args[i])
            return bt_i32(k->b, k->variant->args[i]);
    LLVMValueRef field =
        bt_offset(k->b, image, bt_i64(k->b, offsetof(struct bt_image_view, format)));
    return bt_load(k->b, bt_int_type(k->b, 32), field, 4);
}

/* NULL for a call that stays. */
static LLVMValueRef answer(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    if (bt_calls(call, "__bt_item"))
        return answer_item(k, call);
    if (bt_calls(call, "__bt_has_fma"))
        return LLVMConstInt(type, k->target->has_fma, false);
    if (bt_calls(call, "__bt_relaxed_math"))
        return LLVMConstInt(type, k->relaxes_math, false);
    if (bt_calls(call, "__translate_sampler_initializer"))
        return LLVMBuildIntToPtr(k->b, LLVMGetOperand(call, 0), type, "");
    if (bt_calls(call, "__bt_sampler_bits"))
        return LLVMBuildPtrToInt(k->b, LLVMGetOperand(call, 0), type, "");
    if (bt_calls(call, "_Z15__bt_image_view"))
        return LLVMGetOperand(call, 0);
    if (bt_calls(call, "_Z17__bt_image_format"))
        return image_format(k, LLVMGetOperand(call, 0));
    return NULL;
}

/* Images, samplers and events become the pointers that they are to the data layout already. */
static void make_opaque_values_pointers(struct bt_kernel *k)
{
    LLVMTypeRef pointer = bt_pointer_type(k->b, BT_CONSTANT);
    BT_FOR_CODE (inst, k->item) {
        if (bt_is_kind(LLVMTypeOf(inst), LLVMTargetExtTypeKind))
            bt_change_type(inst, pointer);
        for (unsigned i = 0; i < bt_operand_count(inst); i++) {
            LLVMValueRef operand = LLVMGetOperand(inst, i);
            if (LLVMIsConstant(operand) && bt_is_kind(LLVMTypeOf(operand), LLVMTargetExtTypeKind))
                LLVMSetOperand(inst, i, LLVMConstNull(pointer));
        }
        if (bt_calls(inst, "bt.opaque"))
            bt_replace(inst, LLVMGetOperand(inst, 0));
    }
}

static void replace_variable(LLVMValueRef variable, LLVMValueRef address)
{
    bt_expand_constant_users(variable);
    BT_FOR_USES (use, variable)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            bt_set_use(use, address);
}

static void replace_variables(struct bt_kernel *k)
{
    unsigned parameter = BT_PARAM_ARGS + k->arg_count;
    BT_FOR_EACH (struct bt_placed *, entry, k->locals)
        replace_variable(entry->variable, bt_param(k, parameter++));
    BT_FOR_EACH (struct bt_placed *, entry, k->program_variables) {
        bt_position_at_start(k->b, LLVMGetEntryBasicBlock(k->item));
        LLVMValueRef address =
            bt_offset(k->b, bt_param(k, BT_PARAM_PROGRAM_DATA), bt_i64(k->b, entry->offset));
        replace_variable(entry->variable,
                         LLVMBuildPointerCast(k->b, address, LLVMTypeOf(entry->variable), ""));
    }
}

/* What the optimiser may assume of the primitives that stay for later passes. */
static void describe_remaining(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (bt_calls(call, BT_BARRIER)) {
        k->has_barriers = true;
        /* Each copy would be a region of its own. */
        bt_add_attribute(callee, LLVMAttributeFunctionIndex, "noduplicate", 0);
    } else if (bt_is_cross_lane(call) || bt_calls(call, "__bt_lockstep")) {
        k->has_sub_groups = true;
    } else {
        bt_remove_attribute(call, LLVMAttributeFunctionIndex, "convergent");
        if (LLVMIsAFunction(callee))
            bt_remove_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
        if (bt_is_estimate(call))
            bt_add_attribute(callee, LLVMAttributeFunctionIndex, "speculatable", 0);
    }
}

void bt_lower_primitives(struct bt_kernel *k)
{
    make_opaque_values_pointers(k);
    replace_variables(k);
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (!LLVMIsACallInst(inst))
                continue;
            if (bt_calls(inst, "llvm.lifetime.")) { /* they do not survive being cut into regions */
                LLVMInstructionEraseFromParent(inst);
                continue;
            }
            LLVMPositionBuilderBefore(k->b, inst);
            LLVMValueRef value = answer(k, inst);
            if (value)
                bt_replace(inst, value);
            else
                describe_remaining(k, inst);
        }
    }
}
