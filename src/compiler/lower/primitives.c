/* Replaces the built-in library's questions with their answers, and variables with their addresses.
 *
 *   before:  %i = call i64 @__bt_item(BT_ITEM_LOCAL_ID, 0, 0)
 *            store i64 %i, ptr addrspace(3) @tile
 *   after:   store i64 %local_id.x, ptr addrspace(3) %tile
 *
 * Requires: inlining done, and variables in registers.
 */
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/subroutines.h"

static LLVMValueRef parameter(const struct bt_kernel *k, unsigned index)
{
    return LLVMGetParam(bt_current_function(k->b), index);
}

/* Any other is a built-in that asks for nothing of the work-item, or is about to be removed. */
static bool has_item_parameters(const struct bt_kernel *k, LLVMValueRef function)
{
    return function == k->item || bt_is_subroutine(function);
}

static LLVMValueRef item_value(const struct bt_kernel *k, unsigned which, unsigned dimension)
{
    uint32_t size = k->local_size[dimension];
    if (which == BT_ITEM_LOCAL_SIZE ? k->has_full_groups : which == BT_ITEM_ENQUEUED_SIZE && size)
        return bt_i64(k->b, size);
    return parameter(k, which + dimension);
}

static LLVMValueRef answer_item(struct bt_kernel *k, LLVMValueRef call)
{
    unsigned which = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    LLVMValueRef dimension = LLVMGetOperand(call, 1), answer = LLVMGetOperand(call, 2);
    k->tests_address_spaces |= which >= BT_ITEM_LOCAL_START;
    k->has_sub_groups |= which == BT_ITEM_LANE;
    if (which >= BT_ITEM_LINEAR_ID)
        return parameter(k, which);
    for (unsigned d = 0; d < 3; d++)
        answer =
            LLVMBuildSelect(k->b, LLVMBuildICmp(k->b, LLVMIntEQ, dimension, bt_i32(k->b, d), ""),
                            item_value(k, which, d), answer, "");
    return answer;
}

static LLVMValueRef image_format(struct bt_kernel *k, LLVMValueRef image)
{
    LLVMValueRef origin = bt_trace_to_item(image);
    for (unsigned i = 0; i < k->arg_count && !bt_is_skipped("known-image-formats"); i++)
        if (origin == bt_param(k, BT_PARAM_ARGS + i) && k->variant->args[i])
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
        return has_item_parameters(k, bt_function_of(call)) ? answer_item(k, call) : NULL;
    if (bt_calls(call, "__bt_has_fma"))
        return LLVMConstInt(type, k->machine->has_fma, false);
    if (bt_calls(call, "__bt_is_gpu"))
        return LLVMConstInt(type, k->machine->is_gpu, false);
    if (bt_calls(call, BT_GPU_INSTRUCTION) && !k->machine->is_gpu)
        return LLVMConstNull(type); /* never reached */
    if (bt_calls(call, "__bt_relaxed_math"))
        return LLVMConstInt(type, k->relaxes_math, false);
    if (bt_calls(call, "__bt_sub_group_size"))
        return LLVMConstInt(type, bt_sub_group_size(k), false);
    if (bt_calls(call, "__bt_requires_sub_group_size"))
        return LLVMConstInt(type, k->required_sub_group_size != 0, false);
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
static void make_opaque_values_pointers(struct bt_kernel *k, LLVMValueRef function)
{
    LLVMTypeRef pointer = bt_pointer_type(k->b, BT_CONSTANT);
    BT_FOR_CODE (inst, function) {
        if (bt_is_kind(LLVMTypeOf(inst), LLVMTargetExtTypeKind))
            bt_change_type(inst, pointer);
        for (unsigned i = 0; i < bt_operand_count(inst); i++) {
            LLVMValueRef operand = LLVMGetOperand(inst, i);
            if (LLVMIsConstant(operand) && bt_is_kind(LLVMTypeOf(operand), LLVMTargetExtTypeKind))
                LLVMSetOperand(inst, i, LLVMConstNull(pointer));
        }
    }
    BT_FOR_CODE (inst, function)
        if (bt_calls(inst, "bt.opaque"))
            bt_replace(inst, LLVMGetOperand(inst, 0));
}

/* `own` is the variable's address in the item function, if that has a parameter for it. */
static void replace_variable(struct bt_kernel *k, struct bt_placed *entry, enum bt_parameter block,
                             LLVMValueRef own)
{
    struct bt_map addresses = {0};
    bt_map_set(&addresses, k->item, own);
    bt_expand_constant_users(entry->variable);
    BT_FOR_USES (use, entry->variable) {
        LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
        LLVMValueRef function = user ? bt_function_of(user) : NULL;
        if (!function || !has_item_parameters(k, function))
            continue;
        if (!bt_map_get(&addresses, function)) {
            bt_position_at_start(k->b, LLVMGetEntryBasicBlock(function));
            LLVMValueRef address =
                bt_offset(k->b, parameter(k, block), bt_i64(k->b, entry->offset));
            bt_map_set(&addresses, function,
                       LLVMBuildPointerCast(k->b, address, LLVMTypeOf(entry->variable), ""));
        }
        bt_set_use(use, bt_map_get(&addresses, function));
    }
    entry->variable = NULL;
}

static void replace_variables(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_placed *, entry, k->locals)
        replace_variable(k, entry, BT_PARAM_LOCALS,
                         bt_param(k, BT_PARAM_ARGS + k->arg_count + entry_index));
    BT_FOR_EACH (struct bt_placed *, entry, k->program_variables)
        replace_variable(k, entry, BT_PARAM_PROGRAM_DATA, NULL);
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
    } else if (!bt_is_subroutine(callee)) {
        bt_remove_attribute(call, LLVMAttributeFunctionIndex, "convergent");
        if (LLVMIsAFunction(callee))
            bt_remove_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
        if (bt_is_estimate(call))
            bt_add_attribute(callee, LLVMAttributeFunctionIndex, "speculatable", 0);
    }
}

void bt_lower_primitives(struct bt_kernel *k)
{
    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions)
        make_opaque_values_pointers(k, function);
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
    BT_FOR_EACH (LLVMValueRef, function, functions)
        if (!k->has_sub_groups)
            bt_remove_attribute(function, LLVMAttributeFunctionIndex, "convergent");
    bt_run_passes(k->machine, k->module, "globaldce");
}
