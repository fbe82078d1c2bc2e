/* Calculates with floats in place of halves, which are left only to be moved about.
 *
 *   before:  fadd <16 x half> %x, %y
 *   after:   narrow(fadd <16 x float> widen(%x), widen(%y))
 *
 * A float has more than twice the digits, so rounding twice does no harm, except in fma. For much
 * of this the back end would call libgcc, lane by lane, and not every host's has those functions.
 *
 * Requires: no more combining of instructions, which would bring the halves back.
 */
#include "compiler/cpu/x86/halves.h"

#include "compiler/cpu/x86/half_conversions.h"

enum { STEPS_WITHOUT_F16C = 16 }; /* of one conversion */

static unsigned count_halves(LLVMValueRef inst)
{
    unsigned count = bt_is_half(inst);
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        count += bt_is_half(LLVMGetOperand(inst, i));
    return count;
}

static bool is_basic_arithmetic(LLVMValueRef inst)
{
    switch (bt_opcode(inst)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp: return true;
    default:
        return bt_calls(inst, "llvm.fma.") || bt_calls(inst, "llvm.fmuladd.") ||
               bt_calls(inst, "llvm.sqrt.");
    }
}

/* Not one that moves halves, or that only looks at their bits. */
static bool needs_floats(const struct bt_subtarget *target, LLVMValueRef inst)
{
    if (count_halves(inst) == 0)
        return false;
    if (is_basic_arithmetic(inst))
        return !target->has_half_arithmetic;
    if (LLVMIsACallInst(inst))
        return bt_calls(inst, "llvm.") && !bt_touches_memory(inst) &&
               !bt_calls(inst, "llvm.fabs.") && !bt_calls(inst, "llvm.copysign.") &&
               !bt_calls(inst, "llvm.is.fpclass.");
    return bt_opcode(inst) == LLVMFRem || (LLVMIsACastInst(inst) && !LLVMIsABitCastInst(inst));
}

unsigned bt_conversion_steps(const struct bt_subtarget *target, LLVMValueRef inst)
{
    if (!needs_floats(target, inst))
        return 0;
    unsigned steps = count_halves(inst) * (target->has_half_conversions ? 1 : STEPS_WITHOUT_F16C);
    return steps - (bt_opcode(inst) == LLVMFPExt || bt_opcode(inst) == LLVMFPTrunc);
}

/* The product is exact. An inexact sum is rounded to the neighbour whose last bit is set, which
 * keeps the second rounding from making a new error. */
static LLVMValueRef fuse(LLVMBuilderRef b, const LLVMValueRef *x)
{
    LLVMValueRef product = LLVMBuildFMul(b, x[0], x[1], "");
    LLVMValueRef sum = LLVMBuildFAdd(b, product, x[2], "");
    LLVMValueRef of_addend = LLVMBuildFSub(b, sum, product, "");
    LLVMValueRef of_product = LLVMBuildFSub(b, sum, of_addend, "");
    LLVMValueRef error = LLVMBuildFAdd(b, LLVMBuildFSub(b, product, of_product, ""),
                                       LLVMBuildFSub(b, x[2], of_addend, ""), "");

    LLVMValueRef bits = bt_bits_of(b, sum), signs = LLVMBuildXor(b, bits, bt_bits_of(b, error), "");
    LLVMValueRef truncated =
        LLVMBuildAdd(b, bits, LLVMBuildAShr(b, signs, bt_int_like(bits, 31), ""), "");
    LLVMValueRef odd = LLVMBuildOr(b, truncated, bt_int_like(bits, 1), "");
    LLVMValueRef is_inexact =
        LLVMBuildFCmp(b, LLVMRealONE, error, LLVMConstNull(LLVMTypeOf(sum)), "");
    return LLVMBuildSelect(b, is_inexact, LLVMBuildBitCast(b, odd, LLVMTypeOf(sum), ""), sum, "");
}

/* `inst` again, on other operands. A half result is left a float, or the double that it was. */
static LLVMValueRef recalculate(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    if (bt_is_half(inst))
        type = bt_with_elements(type, LLVMFloatTypeInContext(LLVMGetTypeContext(type)));

    LLVMOpcode opcode = bt_opcode(inst);
    switch (opcode) {
    case LLVMFPTrunc: return operands[0];
    case LLVMFPExt: return LLVMBuildFPCast(b, operands[0], type, "");
    case LLVMFCmp:
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(inst), operands[0], operands[1], "");
    case LLVMCall:
        return bt_calls(inst, "llvm.fma.") ? fuse(b, operands)
                                           : bt_call_overload(b, inst, type, operands);
    default:
        return LLVMIsACastInst(inst) ? LLVMBuildCast(b, opcode, operands[0], type, "")
                                     : LLVMBuildBinOp(b, opcode, operands[0], operands[1], "");
    }
}

/* `unrounded` has the floats that new halves came from, where relaxed math lets them stand in. */
static void lower(struct bt_kernel *k, const struct bt_subtarget *target, LLVMValueRef inst,
                  struct bt_map *unrounded)
{
    LLVMPositionBuilderBefore(k->b, inst);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(inst));
    for (unsigned i = 0; i < bt_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i), wide = bt_map_get(unrounded, operand);
        operands[i] = wide                  ? wide
                      : bt_is_half(operand) ? bt_widen_halves(target, k->b, operand)
                                            : operand;
    }
    LLVMValueRef wide = recalculate(k->b, inst, operands);
    LLVMValueRef result = bt_is_half(inst) ? bt_narrow_to_halves(target, k->b, wide) : wide;
    if (k->relaxes_math && bt_is_half(inst) && !LLVMIsACastInst(inst) && LLVMIsAInstruction(result))
        bt_map_set(unrounded, result, wide);
    bt_replace(inst, result);
}

/* So that its arithmetic is in sight. */
static void expand_atomic(LLVMBuilderRef b, LLVMValueRef inst)
{
    LLVMBasicBlockRef rest = bt_open_gap(b, inst);
    struct bt_update_loop loop = bt_begin_update(b, inst, bt_address_of(inst));
    bt_end_update(b, loop, bt_updated_value(b, inst, loop.old));
    LLVMBuildBr(b, rest);
    bt_replace(inst, loop.old);
}

static struct bt_list find_work(LLVMBuilderRef b, const struct bt_subtarget *target,
                                LLVMValueRef function)
{
    struct bt_list atomics = {0}, found = {0};
    BT_FOR_CODE (inst, function)
        if (LLVMIsAAtomicRMWInst(inst) && bt_is_half(inst))
            bt_list_add(&atomics, inst);
    BT_FOR_EACH (LLVMValueRef, inst, atomics)
        expand_atomic(b, inst);
    BT_FOR_CODE (inst, function)
        if (needs_floats(target, inst))
            bt_list_add(&found, inst);
    return found;
}

void bt_lower_halves(struct bt_kernel *k, const struct bt_subtarget *target)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        struct bt_list found = find_work(k->b, target, function);
        struct bt_map unrounded = {0};
        BT_FOR_EACH (LLVMValueRef, inst, found)
            lower(k, target, inst, &unrounded);
        if (found.count > 0)
            bt_run_function_passes(k->machine, function, "early-cse,loop-mssa(licm)");
    }
}
