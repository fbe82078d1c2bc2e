#include "compiler/ir/ir.h"

#include <string.h>

LLVMTypeRef bt_int_type(LLVMBuilderRef b, unsigned bits)
{
    return LLVMIntTypeInContext(LLVMGetBuilderContext(b), bits);
}

LLVMTypeRef bt_pointer_type(LLVMBuilderRef b, enum bt_address_space space)
{
    return LLVMPointerTypeInContext(LLVMGetBuilderContext(b), space);
}

LLVMValueRef bt_i32(LLVMBuilderRef b, uint32_t value)
{
    return LLVMConstInt(bt_int_type(b, 32), value, false);
}

LLVMValueRef bt_i64(LLVMBuilderRef b, uint64_t value)
{
    return LLVMConstInt(bt_int_type(b, 64), value, false);
}

LLVMValueRef bt_int_like(LLVMValueRef like, int64_t value)
{
    return bt_int_constant(LLVMTypeOf(like), value);
}

LLVMValueRef bt_bits_of(LLVMBuilderRef b, LLVMValueRef numbers)
{
    LLVMTypeRef type = LLVMTypeOf(numbers);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(bt_current_function(b)));
    LLVMTypeRef element = bt_int_type(b, LLVMSizeOfTypeInBits(layout, bt_scalar_type(type)));
    return LLVMBuildBitCast(b, numbers, bt_with_elements(type, element), "");
}

LLVMValueRef bt_current_function(LLVMBuilderRef b)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(b));
}

LLVMBasicBlockRef bt_new_block(LLVMBuilderRef b, const char *name)
{
    return LLVMAppendBasicBlockInContext(LLVMGetBuilderContext(b), bt_current_function(b), name);
}

void bt_position_at_start(LLVMBuilderRef b, LLVMBasicBlockRef block)
{
    LLVMPositionBuilder(b, block, bt_first_after_phis(block));
}

LLVMBasicBlockRef bt_open_gap(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMBasicBlockRef first = LLVMGetInstructionParent(inst), second = bt_split_before(inst);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(first));
    LLVMPositionBuilderAtEnd(b, first);
    return second;
}

void bt_position_after(LLVMBuilderRef b, LLVMValueRef inst)
{
    if (LLVMIsAPHINode(inst))
        bt_position_at_start(b, LLVMGetInstructionParent(inst));
    else
        LLVMPositionBuilderBefore(b, LLVMGetNextInstruction(inst));
}

LLVMValueRef bt_variable(LLVMBuilderRef b, LLVMTypeRef type)
{
    LLVMBuilderRef at_entry = LLVMCreateBuilderInContext(LLVMGetBuilderContext(b));
    bt_position_at_start(at_entry, LLVMGetEntryBasicBlock(bt_current_function(b)));
    LLVMValueRef variable = LLVMBuildAlloca(at_entry, type, "");
    LLVMDisposeBuilder(at_entry);
    return variable;
}

LLVMValueRef bt_read(LLVMBuilderRef b, LLVMValueRef variable)
{
    return LLVMBuildLoad2(b, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef bt_offset(LLVMBuilderRef b, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(b, bt_int_type(b, 8), pointer, &bytes, 1, "");
}

LLVMValueRef bt_advance(LLVMBuilderRef b, LLVMValueRef start, LLVMValueRef distance)
{
    if (bt_is_kind(bt_scalar_type(LLVMTypeOf(start)), LLVMPointerTypeKind))
        return bt_offset(b, start, distance);
    return LLVMBuildAdd(b, start, LLVMBuildTrunc(b, distance, LLVMTypeOf(start), ""), "");
}

LLVMValueRef bt_load(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef address, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(b, type, address, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef bt_store(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef address,
                      unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(b, value, address);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef bt_call(LLVMBuilderRef b, LLVMValueRef function, LLVMValueRef *args, size_t count)
{
    return LLVMBuildCall2(b, LLVMGlobalGetValueType(function), function, args, count, "");
}

LLVMValueRef bt_intrinsic(LLVMBuilderRef b, const char *name, LLVMTypeRef *overloads,
                          size_t overload_count, LLVMValueRef *args, size_t count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(bt_current_function(b));
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return bt_call(b, LLVMGetIntrinsicDeclaration(module, id, overloads, overload_count), args,
                   count);
}

LLVMValueRef bt_build_prefetch(LLVMBuilderRef b, LLVMValueRef address)
{
    enum { READ = 0, KEEP_NEAR = 3, DATA = 1 };
    return bt_intrinsic(b, "llvm.prefetch", BT_TYPES(LLVMTypeOf(address)),
                        BT_VALUES(address, bt_i32(b, READ), bt_i32(b, KEEP_NEAR), bt_i32(b, DATA)));
}

LLVMValueRef bt_call_marker(LLVMBuilderRef b, const char *name, LLVMValueRef *args, size_t count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(bt_current_function(b));
    LLVMValueRef marker = LLVMGetNamedFunction(module, name);
    if (!marker) {
        LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count);
        for (size_t i = 0; i < count; i++)
            types[i] = LLVMTypeOf(args[i]);
        LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetBuilderContext(b));
        marker = LLVMAddFunction(module, name, LLVMFunctionType(nothing, types, count, false));
        bt_add_attribute(marker, LLVMAttributeFunctionIndex, "nounwind", 0);
    }
    return bt_call(b, marker, args, count);
}

LLVMValueRef bt_stack_pointer(LLVMBuilderRef b)
{
    LLVMValueRef pointer =
        bt_intrinsic(b, "llvm.stacksave", BT_TYPES(bt_pointer_type(b, BT_PRIVATE)), NULL, 0);
    return LLVMBuildPtrToInt(b, pointer, bt_int_type(b, 64), "");
}

void bt_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block)
{
    LLVMAddIncoming(phi, &value, &block, 1);
}

LLVMValueRef bt_and(LLVMBuilderRef b, LLVMValueRef a, LLVMValueRef c)
{
    if (!a || !c)
        return a ? a : c;
    return LLVMBuildSelect(b, a, c, LLVMConstNull(LLVMTypeOf(c)), "");
}

void bt_expect(LLVMValueRef branch, bool taken)
{
    static const char kind[] = "branch_weights";
    LLVMContextRef context = LLVMGetValueContext(branch);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(context, kind, sizeof kind - 1),
        LLVMValueAsMetadata(LLVMConstInt(i32, taken ? 2000 : 1, false)),
        LLVMValueAsMetadata(LLVMConstInt(i32, taken ? 1 : 2000, false)),
    };
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, weights, BT_COUNT(weights));
    bt_set_metadata(branch, "prof", LLVMMetadataAsValue(context, node));
}

LLVMValueRef bt_insert_copy(LLVMBuilderRef b, LLVMValueRef inst, const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(inst);
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        LLVMSetOperand(copy, i, operands[i]);
    bt_drop_poison_flags(copy);
    LLVMInsertIntoBuilder(b, copy);
    return copy;
}

void bt_replace(LLVMValueRef inst, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(inst, replacement);
    LLVMInstructionEraseFromParent(inst);
}

struct bt_counted_loop bt_begin_loop(LLVMBuilderRef b)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b), head = bt_new_block(b, "loop");
    LLVMBuildBr(b, head);
    LLVMPositionBuilderAtEnd(b, head);
    LLVMValueRef index = LLVMBuildPhi(b, bt_int_type(b, 64), "");
    bt_add_incoming(index, bt_i64(b, 0), before);
    return (struct bt_counted_loop){index, head};
}

LLVMValueRef bt_end_loop(LLVMBuilderRef b, struct bt_counted_loop loop, uint64_t step,
                         LLVMValueRef limit)
{
    LLVMValueRef next = LLVMBuildNUWAdd(b, loop.index, bt_i64(b, step), "");
    LLVMBasicBlockRef after = bt_new_block(b, "");
    bt_add_incoming(loop.index, next, LLVMGetInsertBlock(b));
    LLVMValueRef branch =
        LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, limit, ""), loop.head, after);
    LLVMPositionBuilderAtEnd(b, after);
    return branch;
}

struct bt_bit_loop bt_begin_bit_loop(LLVMBuilderRef b, LLVMValueRef bits)
{
    LLVMTypeRef i64 = bt_int_type(b, 64);
    bits = LLVMBuildZExt(b, bits, i64, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b), head = bt_new_block(b, "bit");
    LLVMBuildBr(b, head);
    LLVMPositionBuilderAtEnd(b, head);
    LLVMValueRef remaining = LLVMBuildPhi(b, i64, "");
    bt_add_incoming(remaining, bits, before);
    LLVMValueRef index = bt_intrinsic(b, "llvm.cttz", BT_TYPES(i64),
                                      BT_VALUES(remaining, LLVMConstAllOnes(bt_int_type(b, 1))));
    return (struct bt_bit_loop){index, remaining, head};
}

void bt_end_bit_loop(LLVMBuilderRef b, struct bt_bit_loop loop)
{
    LLVMValueRef below = LLVMBuildSub(b, loop.remaining, bt_i64(b, 1), "");
    LLVMValueRef rest = LLVMBuildAnd(b, loop.remaining, below, "");
    LLVMBasicBlockRef after = bt_new_block(b, "");
    bt_add_incoming(loop.remaining, rest, LLVMGetInsertBlock(b));
    bt_mark_bounded(LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, rest, ""), loop.head, after));
    LLVMPositionBuilderAtEnd(b, after);
}

struct bt_update_loop bt_begin_update(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef address)
{
    LLVMTypeRef bits = bt_int_type(b, LLVMSizeOfTypeInBits(bt_layout_of(inst), LLVMTypeOf(inst)));
    LLVMValueRef first = bt_load(b, bits, address, LLVMGetAlignment(inst));
    LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b), head = bt_new_block(b, "update");
    LLVMBuildBr(b, head);
    LLVMPositionBuilderAtEnd(b, head);
    LLVMValueRef old_bits = LLVMBuildPhi(b, bits, "");
    bt_add_incoming(old_bits, first, before);
    return (struct bt_update_loop){LLVMBuildBitCast(b, old_bits, LLVMTypeOf(inst), ""), inst,
                                   address, old_bits};
}

void bt_end_update(LLVMBuilderRef b, struct bt_update_loop loop, LLVMValueRef value)
{
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(b, loop.address, loop.old_bits, bt_bits_of(b, value),
                               LLVMGetOrdering(loop.inst), LLVMAtomicOrderingMonotonic, false);
    bt_add_incoming(loop.old_bits, LLVMBuildExtractValue(b, outcome, 0, ""), LLVMGetInsertBlock(b));
    LLVMBasicBlockRef after = bt_new_block(b, "");
    bt_mark_bounded(LLVMBuildCondBr(b, LLVMBuildExtractValue(b, outcome, 1, ""), after,
                                    LLVMGetInstructionParent(loop.old_bits)));
    LLVMPositionBuilderAtEnd(b, after);
}
