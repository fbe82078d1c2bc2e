#include "compiler/cpu/analysis/aos.h"

#include "compiler/cpu/analysis/access.h"
#include "compiler/ir/vectors.h"

static bool holds_bytes(LLVMValueRef inst, LLVMValueRef value)
{
    return bt_is_machine_word(
        LLVMSizeOfTypeInBits(bt_layout_of(inst), bt_scalar_type(LLVMTypeOf(value))));
}

static bool has_constant_index(LLVMValueRef inst)
{
    LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(inst, bt_operand_count(inst) - 1));
    return index && LLVMConstIntGetZExtValue(index) < bt_length_of(LLVMGetOperand(inst, 0));
}

static bool has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                         LLVMValueRef inst)
{
    if (bt_address_of(inst))
        return bt_classify_access(target, shapes, inst).pattern != BT_PER_LANE;
    if (bt_is_division(inst))
        return LLVMIsConstant(LLVMGetOperand(inst, 1));
    switch (bt_opcode(inst)) {
    case LLVMExtractElement:
    case LLVMInsertElement: return has_constant_index(inst);
    case LLVMBitCast: return holds_bytes(inst, inst) && holds_bytes(inst, LLVMGetOperand(inst, 0));
    case LLVMCall: return bt_widen_intrinsic(inst, shapes->options.lanes) != NULL;
    case LLVMGetElementPtr:
    case LLVMExtractValue:
    case LLVMInsertValue: return false;
    default: return true;
    }
}

static bool is_aggregate_of_vectors(LLVMTypeRef type)
{
    bool any = false;
    unsigned members = bt_is_kind(type, LLVMStructTypeKind)  ? LLVMCountStructElementTypes(type)
                       : bt_is_kind(type, LLVMArrayTypeKind) ? 1
                                                             : 0;
    for (unsigned i = 0; i < members; i++) {
        LLVMTypeRef member = bt_member_type(type, i);
        any |= bt_is_kind(member, LLVMVectorTypeKind) || is_aggregate_of_vectors(member);
    }
    return any;
}

bool bt_has_aos_form(const struct bt_subtarget *target, const struct bt_shapes *shapes)
{
    bool any = false;
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            if (is_aggregate_of_vectors(LLVMTypeOf(inst)))
                return false;
            if (!bt_involves_vectors(inst) || bt_is_uniform(shapes, inst))
                continue;
            if (!has_aos_form(target, shapes, inst))
                return false;
            any = true;
        }
    }
    return any;
}
