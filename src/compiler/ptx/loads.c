/* Reads a vector of bytes or shorts as the aligned words that hold it. The GPU would otherwise load
 * each element by itself.
 *
 *   before:  load <8 x i8>, %p, align 1
 *   after:   w0, w1, w2 = the words at %p, %p + 4 and %p + 7;  fshr(w1, w0, 8 * (%p & 3)), ...
 *
 * Each word has a byte of the vector, so it is in mapped memory.
 */
#include "compiler/ptx/passes.h"

enum { WORD = 4, MIN_ELEMENTS = 4 };

static bool is_worth_widening(LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    if (!bt_is_plain_access(load) || !bt_is_kind(type, LLVMVectorTypeKind) ||
        bt_space_of(bt_address_of(load)) != BT_GLOBAL || LLVMGetAlignment(load) >= WORD)
        return false;
    uint64_t bits = LLVMSizeOfTypeInBits(bt_layout_of(load), LLVMGetElementType(type));
    unsigned count = LLVMGetVectorSize(type);
    return (bits == 8 || bits == 16) && count % MIN_ELEMENTS == 0;
}

/* Not by llvm.ptrmask: LLVM's alias analysis takes that for the address which it was given. */
static LLVMValueRef word_with(LLVMBuilderRef b, LLVMValueRef byte)
{
    LLVMValueRef address = LLVMBuildPtrToInt(b, byte, bt_int_type(b, 64), "");
    return LLVMBuildIntToPtr(b, LLVMBuildAnd(b, address, bt_i64(b, -WORD), ""), LLVMTypeOf(byte),
                             "");
}

/* What the load says of its type does not hold for a word. */
static LLVMValueRef load_like(LLVMBuilderRef b, LLVMValueRef load, LLVMValueRef address)
{
    LLVMValueRef word = bt_load(b, bt_int_type(b, 32), address, WORD);
    bt_set_metadata(word, "invariant.load", bt_metadata(load, "invariant.load"));
    return bt_inherit_aliasing(word, load);
}

static void widen(LLVMBuilderRef b, LLVMValueRef load)
{
    LLVMTypeRef word = bt_int_type(b, 32);
    unsigned size = LLVMStoreSizeOfType(bt_layout_of(load), LLVMTypeOf(load));
    LLVMPositionBuilderBefore(b, load);
    LLVMValueRef shift =
        LLVMBuildShl(b, LLVMBuildPtrToInt(b, bt_address_of(load), word, ""), bt_i32(b, 3), "");
    LLVMValueRef words = LLVMGetPoison(LLVMVectorType(word, size / WORD));
    LLVMValueRef first = word_with(b, bt_address_of(load)), low = load_like(b, load, first);
    for (unsigned i = 0; i < size / WORD; i++) {
        LLVMValueRef high =
            load_like(b, load,
                      (i + 1) * WORD < size
                          ? bt_offset(b, first, bt_i64(b, (i + 1) * WORD))
                          : word_with(b, bt_offset(b, bt_address_of(load), bt_i64(b, size - 1))));
        LLVMValueRef joined =
            bt_intrinsic(b, "llvm.fshr", BT_TYPES(word), BT_VALUES(high, low, shift));
        words = LLVMBuildInsertElement(b, words, joined, bt_i32(b, i), "");
        low = high;
    }
    bt_replace(load, LLVMBuildBitCast(b, words, LLVMTypeOf(load), ""));
}

void bt_widen_loads(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        BT_FOR_CODE (inst, function)
            if (LLVMIsALoadInst(inst) && is_worth_widening(inst))
                widen(k->b, inst);
}
