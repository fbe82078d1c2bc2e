#include "compiler/analysis/private_array.h"

static bool add_access(struct bt_private_array *array, LLVMValueRef inst)
{
    LLVMTypeRef scalar = bt_scalar_type(bt_accessed_type(inst));
    uint64_t bits = LLVMSizeOfTypeInBits(bt_layout_of(inst), scalar);
    bt_list_add(&array->accesses, inst);
    array->widest = BT_MAX(array->widest, bits / 8);
    return LLVMGetNumContainedTypes(scalar) == 0 && bt_is_machine_word(bits) &&
           LLVMGetAlignment(inst) >= bits / 8;
}

static bool comes_only_from(LLVMValueRef pointer, LLVMValueRef start)
{
    struct bt_list roots = {0};
    bt_find_roots(pointer, &roots);
    return roots.count == 1 && roots.items[0] == start;
}

/* Two parameters may point into one array, whose layout would then change their distance. */
static bool compares_safely(LLVMValueRef comparison, LLVMValueRef start)
{
    for (unsigned i = 0; i < 2 && LLVMIsAArgument(start); i++) {
        LLVMValueRef operand = LLVMGetOperand(comparison, i);
        if (!LLVMIsConstant(operand) && !comes_only_from(operand, start))
            return false;
    }
    return true;
}

bool bt_find_accesses(LLVMValueRef start, struct bt_private_array *array)
{
    struct bt_list pointers = {0};
    struct bt_map seen = {0};
    *array = (struct bt_private_array){.widest = 1};
    bt_list_add(&pointers, start);
    BT_FOR_EACH (LLVMValueRef, pointer, pointers) {
        BT_FOR_USES (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMOpcode opcode = bt_opcode(user);
            if (opcode == LLVMLoad || (opcode == LLVMStore && LLVMGetOperand(user, 0) != pointer)) {
                if (!add_access(array, user))
                    return false;
            } else if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast ||
                       ((opcode == LLVMPHI || opcode == LLVMSelect) &&
                        comes_only_from(user, start))) {
                if (bt_map_add(&seen, user))
                    bt_list_add(&pointers, user);
            } else if (bt_calls_subroutine(user)) {
                bt_list_add(&array->arguments, use);
            } else if (opcode != LLVMICmp || !compares_safely(user, start)) {
                return false;
            }
        }
    }
    return true;
}

static LLVMValueRef offset_of_element(LLVMBuilderRef b, struct bt_private_array *array,
                                      LLVMValueRef gep)
{
    LLVMValueRef sum = bt_offset_into(b, array, LLVMGetOperand(gep, 0));
    LLVMPositionBuilderBefore(b, gep);
    for (unsigned i = 1; i < bt_operand_count(gep); i++) {
        bool is_field;
        LLVMValueRef term = bt_i32(b, bt_gep_scale(gep, i, &is_field));
        if (!is_field)
            term = LLVMBuildMul(
                b, LLVMBuildIntCast2(b, LLVMGetOperand(gep, i), LLVMTypeOf(term), true, ""), term,
                "");
        sum = LLVMBuildAdd(b, sum, term, "");
    }
    return sum;
}

static LLVMValueRef offset_of_phi(LLVMBuilderRef b, struct bt_private_array *array,
                                  LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(b, phi);
    LLVMValueRef offset = LLVMBuildPhi(b, bt_int_type(b, 32), "");
    bt_map_set(&array->offsets, phi, offset);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        bt_add_incoming(offset, bt_offset_into(b, array, LLVMGetIncomingValue(phi, i)),
                        LLVMGetIncomingBlock(phi, i));
    return offset;
}

static LLVMValueRef offset_of_choice(LLVMBuilderRef b, struct bt_private_array *array,
                                     LLVMValueRef select)
{
    LLVMValueRef if_true = bt_offset_into(b, array, LLVMGetOperand(select, 1));
    LLVMValueRef if_false = bt_offset_into(b, array, LLVMGetOperand(select, 2));
    LLVMPositionBuilderBefore(b, select);
    return LLVMBuildSelect(b, LLVMGetOperand(select, 0), if_true, if_false, "");
}

LLVMValueRef bt_offset_into(LLVMBuilderRef b, struct bt_private_array *array, LLVMValueRef pointer)
{
    LLVMValueRef offset = bt_map_get(&array->offsets, pointer);
    if (offset)
        return offset;
    switch (bt_opcode(pointer)) {
    case LLVMGetElementPtr: offset = offset_of_element(b, array, pointer); break;
    case LLVMAddrSpaceCast: offset = bt_offset_into(b, array, LLVMGetOperand(pointer, 0)); break;
    case LLVMPHI: offset = offset_of_phi(b, array, pointer); break;
    case LLVMSelect: offset = offset_of_choice(b, array, pointer); break;
    default: offset = bt_i32(b, 0);
    }
    bt_map_set(&array->offsets, pointer, offset);
    return offset;
}
