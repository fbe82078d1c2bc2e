/* Keeps masks in the form that comparisons leave, where the processor has no registers for them.
 * The back end would pack each one at the end of a block, and unpack it in the next.
 *
 *   before:  %active = phi <8 x i1> ...;   select %active, %new, %old
 *   after:   %active = phi <8 x i32> ...;  select (%active < 0), %new, %old
 *
 * Only the sign of an element counts. Requires: no more optimisation, which would undo it.
 */
#include "compiler/analysis/flow.h"
#include "compiler/cpu/x86/passes.h"
#include "compiler/ir/vectors.h"

struct extender {
    LLVMBuilderRef b;
    LLVMTypeRef element;
    struct bt_map extended; /* of masks */
    struct bt_list masks;   /* those that have been */
};

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return bt_is_kind(type, LLVMVectorTypeKind) &&
           bt_scalar_type(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

static bool leaves_its_block(LLVMValueRef inst)
{
    BT_FOR_USES (use, inst)
        if (LLVMIsAPHINode(LLVMGetUser(use)) ||
            bt_block_of_use(use) != LLVMGetInstructionParent(inst))
            return true;
    return false;
}

/* The size of element that most of the function's comparisons and choices work on. */
static unsigned usual_bits(LLVMValueRef function)
{
    unsigned votes[65] = {0}, best = 32;
    BT_FOR_CODE (inst, function) {
        if (!(LLVMIsACmpInst(inst) && is_mask(inst)) &&
            !(LLVMIsASelectInst(inst) && is_mask(LLVMGetOperand(inst, 0))))
            continue;
        uint64_t bits = LLVMSizeOfTypeInBits(bt_layout_of(inst),
                                             bt_scalar_type(LLVMTypeOf(LLVMGetOperand(inst, 1))));
        if (bt_is_machine_word(bits) && ++votes[bits] > votes[best])
            best = bits;
    }
    return best;
}

static bool combines_masks(LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMPHI ||
           opcode == LLVMFreeze || (opcode == LLVMSelect && !is_mask(LLVMGetOperand(inst, 0)));
}

/* A copy of what combines masks still has the narrow operands. */
static LLVMValueRef extend(struct extender *s, LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMVectorType(s->element, bt_length_of(mask));
    LLVMValueRef wide = bt_map_get(&s->extended, mask);
    if (wide)
        return wide;
    if (combines_masks(mask)) {
        wide = LLVMInstructionClone(mask);
        bt_change_type(wide, type);
        LLVMPositionBuilderBefore(s->b, mask);
        LLVMInsertIntoBuilder(s->b, wide);
    } else {
        if (LLVMIsAInstruction(mask))
            bt_position_after(s->b, mask);
        else
            bt_position_at_start(s->b, LLVMGetEntryBasicBlock(bt_current_function(s->b)));
        wide = LLVMBuildSExt(s->b, mask, type, "");
    }
    bt_map_set(&s->extended, mask, wide);
    if (LLVMIsAInstruction(mask))
        bt_list_add(&s->masks, mask);
    return wide;
}

static void extend_operands(struct extender *s, LLVMValueRef mask)
{
    LLVMValueRef wide = bt_map_get(&s->extended, mask);
    for (unsigned i = 0; i < bt_operand_count(mask); i++)
        if (is_mask(LLVMGetOperand(mask, i)))
            LLVMSetOperand(wide, i, extend(s, LLVMGetOperand(mask, i)));
}

/* Phis are left: each has a extended copy, and dies. */
static void use_signs(struct extender *s, LLVMValueRef mask)
{
    LLVMValueRef wide = bt_map_get(&s->extended, mask);
    BT_FOR_USES (use, mask) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_near_source = !combines_masks(mask) &&
                              LLVMGetInstructionParent(user) == LLVMGetInstructionParent(mask);
        if (LLVMIsAPHINode(user) || is_near_source)
            continue;
        LLVMPositionBuilderBefore(s->b, user);
        bt_set_use(use, LLVMBuildICmp(s->b, LLVMIntSLT, wide, bt_int_like(wide, 0), ""));
    }
}

static void extend_masks_of(struct bt_kernel *k, LLVMValueRef function)
{
    struct extender s = {.b = k->b, .element = bt_int_type(k->b, usual_bits(function))};
    BT_FOR_CODE (inst, function)
        if (is_mask(inst) && (LLVMIsAPHINode(inst) || leaves_its_block(inst)))
            extend(&s, inst);
    BT_FOR_EACH (LLVMValueRef, mask, s.masks)
        if (combines_masks(mask))
            extend_operands(&s, mask);
    BT_FOR_EACH (LLVMValueRef, mask, s.masks)
        use_signs(&s, mask);
    if (s.masks.count > 0)
        bt_run_function_passes(k->machine, function, "adce");
}

void bt_extend_masks(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        if (!LLVMIsDeclaration(function))
            extend_masks_of(k, function);
}
