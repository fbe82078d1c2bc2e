#include "compiler/lower/small_arrays.h"

enum { MAX_ELEMENTS = 16 };

static struct bt_small_array *consider(LLVMBuilderRef b, LLVMValueRef alloca)
{
    struct bt_small_array *small = BT_NEW(struct bt_small_array, 1);
    struct bt_private_array *array = &small->array;
    LLVMTargetDataRef layout = bt_layout_of(alloca);
    uint64_t size = bt_alloca_size(alloca);
    if (size == 0 || size > MAX_ELEMENTS * sizeof(uint64_t) || !bt_find_accesses(alloca, array) ||
        array->arguments.count > 0 || size > MAX_ELEMENTS * array->widest)
        return NULL;
    BT_FOR_EACH (LLVMValueRef, access, array->accesses)
        if (!bt_is_plain_access(access) || LLVMGetAlignment(access) < array->widest ||
            LLVMStoreSizeOfType(layout, bt_accessed_type(access)) != array->widest)
            return NULL;
    BT_FOR_EACH (LLVMValueRef, access, array->accesses)
        bt_offset_into(b, array, bt_address_of(access));
    small->alloca = alloca;
    small->length = size / array->widest;
    return small;
}

struct bt_list bt_find_small_arrays(LLVMBuilderRef b, LLVMValueRef function)
{
    struct bt_list found = {0};
    BT_FOR_INSTRUCTIONS (inst, LLVMGetEntryBasicBlock(function)) {
        struct bt_small_array *small = LLVMIsAAllocaInst(inst) ? consider(b, inst) : NULL;
        if (small)
            bt_list_add(&found, small);
    }
    return found;
}

static LLVMValueRef element_at(LLVMBuilderRef b, const struct bt_small_array *small, unsigned i)
{
    return bt_offset(b, small->alloca, bt_i64(b, i * small->array.widest));
}

static LLVMValueRef is_at(LLVMBuilderRef b, const struct bt_small_array *small, LLVMValueRef offset,
                          unsigned i)
{
    return LLVMBuildICmp(b, LLVMIntEQ, offset, bt_i32(b, i * small->array.widest), "");
}

/* The operand that a number depends on, where it is a cast or has a constant for the other. */
static LLVMValueRef only_variable_of(LLVMValueRef number)
{
    if (LLVMIsACastInst(number))
        return LLVMGetOperand(number, 0);
    if (bt_opcode(number) != LLVMAdd && bt_opcode(number) != LLVMMul)
        return NULL;
    for (unsigned i = 0; i < 2; i++)
        if (LLVMIsAConstant(LLVMGetOperand(number, i)))
            return LLVMGetOperand(number, 1 - i);
    return NULL;
}

/* A select with a constant side, as the search for a least element makes them; or NULL. */
static LLVMValueRef choice_behind(LLVMValueRef offset)
{
    while (offset && !LLVMIsASelectInst(offset))
        offset = only_variable_of(offset);
    bool has_constant = offset && (LLVMIsAConstantInt(LLVMGetOperand(offset, 1)) ||
                                   LLVMIsAConstantInt(LLVMGetOperand(offset, 2)));
    return has_constant ? offset : NULL;
}

/* What `number` would be if that select took its operand `side`. */
static LLVMValueRef given_side(LLVMBuilderRef b, LLVMValueRef number, unsigned side)
{
    if (LLVMIsASelectInst(number))
        return LLVMGetOperand(number, side);
    LLVMValueRef variable = only_variable_of(number), given = given_side(b, variable, side);
    if (LLVMIsACastInst(number))
        return LLVMBuildCast(b, bt_opcode(number), given, LLVMTypeOf(number), "");
    LLVMValueRef constant = LLVMGetOperand(number, LLVMGetOperand(number, 0) == variable);
    return LLVMBuildBinOp(b, bt_opcode(number), given, constant, "");
}

/* Loads along a chain of choices then share all but their last. */
static LLVMValueRef blend_load(LLVMBuilderRef b, const struct bt_small_array *small,
                               LLVMTypeRef type, LLVMValueRef offset, unsigned depth)
{
    LLVMValueRef choice = depth < small->length ? choice_behind(offset) : NULL;
    if (choice) {
        LLVMValueRef if_true = blend_load(b, small, type, given_side(b, offset, 1), depth + 1);
        LLVMValueRef if_false = blend_load(b, small, type, given_side(b, offset, 2), depth + 1);
        return LLVMBuildSelect(b, LLVMGetOperand(choice, 0), if_true, if_false, "");
    }
    LLVMValueRef loaded = LLVMConstNull(type);
    for (unsigned i = 0; i < small->length; i++) {
        LLVMValueRef is_it = is_at(b, small, offset, i);
        if (LLVMIsNull(is_it))
            continue;
        LLVMValueRef element = bt_load(b, type, element_at(b, small, i), small->array.widest);
        loaded = LLVMIsNull(loaded) ? element : LLVMBuildSelect(b, is_it, element, loaded, "");
    }
    return loaded;
}

static void blend_access(LLVMBuilderRef b, struct bt_small_array *small, LLVMValueRef access)
{
    LLVMValueRef offset = bt_offset_into(b, &small->array, bt_address_of(access));
    LLVMTypeRef type = bt_accessed_type(access);
    unsigned size = small->array.widest;
    LLVMPositionBuilderBefore(b, access);
    if (LLVMIsALoadInst(access)) {
        bt_replace(access, blend_load(b, small, type, offset, 0));
        return;
    }
    for (unsigned i = 0; i < small->length; i++) {
        LLVMValueRef address = element_at(b, small, i), is_it = is_at(b, small, offset, i);
        LLVMValueRef old = bt_load(b, type, address, size);
        bt_store(b, LLVMBuildSelect(b, is_it, LLVMGetOperand(access, 0), old, ""), address, size);
    }
    LLVMInstructionEraseFromParent(access);
}

void bt_blend_arrays(struct bt_kernel *k, LLVMValueRef function, const struct bt_list *arrays)
{
    BT_FOR_EACH (struct bt_small_array *, small, *arrays)
        BT_FOR_EACH (LLVMValueRef, access, small->array.accesses)
            blend_access(k->b, small, access);
    bt_run_function_passes(k->machine, function,
                           "adce,sroa,early-cse,instcombine<no-verify-fixpoint>,early-cse");
}
