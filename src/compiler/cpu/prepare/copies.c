/* Turns copies and fills of a known size into loads and stores, which have vector forms.
 *
 *   before:  call @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i64 12)
 *   after:   store (load <3 x i32>, ptr %from), ptr %to
 */
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/vectors.h"

enum { MAX_AT_ONCE = 16, MAX_UNROLLED = 64 }; /* in units */

/* Of a private variable's first scalar: interleaving works best with accesses of one size. */
static unsigned natural_unit(LLVMValueRef call, LLVMValueRef address)
{
    struct bt_list roots = {0};
    bt_find_roots(address, &roots);
    if (roots.count != 1 || !LLVMIsAAllocaInst(roots.items[0]))
        return 0;
    LLVMTypeRef type = LLVMGetAllocatedType(roots.items[0]);
    while (LLVMGetNumContainedTypes(type) > 0)
        type = bt_is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, 0)
                                                    : LLVMGetElementType(type);
    return BT_MIN(LLVMABIAlignmentOfType(bt_layout_of(call), type), 8);
}

static unsigned unit_of(LLVMValueRef call, uint64_t size)
{
    unsigned unit = 0, addresses = LLVMIsAMemSetInst(call) ? 1 : 2;
    for (unsigned i = 0; i < addresses && !unit; i++)
        unit = natural_unit(call, LLVMGetOperand(call, i));
    unit = unit ? unit : 4;
    for (unsigned i = 0; i < addresses; i++)
        unit = BT_MIN(unit, bt_alignment_of_operand(call, i));
    while (size % unit != 0)
        unit /= 2;
    return unit;
}

static void move_units(LLVMBuilderRef b, LLVMValueRef call, LLVMValueRef offset, unsigned unit,
                       unsigned count)
{
    LLVMTypeRef type = bt_int_type(b, 8 * unit);
    LLVMValueRef value = LLVMGetOperand(call, 1);
    if (LLVMIsAMemSetInst(call)) {
        value = LLVMBuildZExt(b, value, type, "");
        value = LLVMBuildMul(b, value, bt_int_like(value, 0x0101010101010101), "");
        value = count > 1 ? bt_splat(b, value, count) : value;
    } else {
        value = bt_load(b, count > 1 ? LLVMVectorType(type, count) : type,
                        bt_offset(b, value, offset), unit);
    }
    bt_store(b, value, bt_offset(b, LLVMGetOperand(call, 0), offset), unit);
}

static void expand(LLVMBuilderRef b, LLVMValueRef call, uint64_t size)
{
    unsigned unit = unit_of(call, size);
    uint64_t count = size / unit;
    if (LLVMIsAMemMoveInst(call) && count > MAX_AT_ONCE)
        return;
    LLVMPositionBuilderBefore(b, call);
    if (count <= MAX_UNROLLED) {
        for (uint64_t done = 0; done < count; done += MAX_AT_ONCE)
            move_units(b, call, bt_i64(b, done * unit), unit, BT_MIN(count - done, MAX_AT_ONCE));
    } else {
        LLVMBasicBlockRef rest = bt_open_gap(b, call);
        struct bt_counted_loop loop = bt_begin_loop(b);
        move_units(b, call, loop.index, unit, 1);
        bt_end_loop(b, loop, unit, bt_i64(b, size));
        LLVMBuildBr(b, rest);
    }
    LLVMInstructionEraseFromParent(call);
}

void bt_expand_copies(struct bt_kernel *k, LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (LLVMIsAMemIntrinsic(inst) && LLVMIsAConstantInt(LLVMGetOperand(inst, 2)))
            expand(k->b, inst, LLVMConstIntGetZExtValue(LLVMGetOperand(inst, 2)));
}
