/* Spares a thread the answer of an atomic whose result is unused. The driver would do that itself,
 * but not in a kernel with a fence, and every poll has one.
 *
 *   before:  atomicrmw add ptr addrspace(1) %p, i32 %x
 *   after:   red.global.add.u32 [%p], %x;
 */
#include "compiler/ptx/passes.h"

#include <stdio.h>

/* With the letter of its type; or NULL. */
static const char *operation_of(LLVMValueRef inst)
{
    switch (LLVMGetAtomicRMWBinOp(inst)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub: return "add.u";
    case LLVMAtomicRMWBinOpFAdd: return "add.f";
    case LLVMAtomicRMWBinOpAnd: return "and.b";
    case LLVMAtomicRMWBinOpOr: return "or.b";
    case LLVMAtomicRMWBinOpXor: return "xor.b";
    case LLVMAtomicRMWBinOpMax: return "max.s";
    case LLVMAtomicRMWBinOpMin: return "min.s";
    case LLVMAtomicRMWBinOpUMax: return "max.u";
    case LLVMAtomicRMWBinOpUMin: return "min.u";
    default: return NULL;
    }
}

static void reduce(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMValueRef operand = LLVMGetOperand(inst, 1);
    unsigned bits = LLVMSizeOfTypeInBits(bt_layout_of(inst), LLVMTypeOf(inst));
    if (!operation_of(inst) || bits < 32)
        return;

    char text[48], constraints[16];
    const char *registers = bt_is_real(LLVMTypeOf(inst)) ? "fd" : "rl";
    snprintf(text, sizeof text, "red.global.%s%u [$0], $1;", operation_of(inst), bits);
    snprintf(constraints, sizeof constraints, "l,%c,~{memory}", registers[bits == 64]);
    LLVMPositionBuilderBefore(b, inst);
    if (LLVMGetAtomicRMWBinOp(inst) == LLVMAtomicRMWBinOpSub)
        operand = LLVMBuildNeg(b, operand, "");
    bt_build_assembly(b, text, constraints, BT_VALUES(bt_address_of(inst), operand));
    LLVMInstructionEraseFromParent(inst);
}

void bt_make_reductions(struct bt_kernel *k)
{
    struct bt_list unused = {0};
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (LLVMIsAFenceInst(inst)) /* the program's own, which may acquire by that answer */
                return;
            if (LLVMIsAAtomicRMWInst(inst) && !LLVMGetFirstUse(inst) &&
                bt_space_of(bt_address_of(inst)) == BT_GLOBAL)
                bt_list_add(&unused, inst);
        }
    }
    BT_FOR_EACH (LLVMValueRef, inst, unused)
        reduce(k->b, inst);
}
