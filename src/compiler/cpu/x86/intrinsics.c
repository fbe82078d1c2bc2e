#include "compiler/cpu/x86/intrinsics.h"

#include "compiler/ir/vectors.h"

#include <stdio.h>

/* For a vector of 4 floats, or of as many more as one register holds. */
static LLVMValueRef estimate_register(const struct bt_subtarget *target, LLVMBuilderRef b,
                                      LLVMValueRef x, bool of_root)
{
    unsigned count = bt_length_of(x);
    const char *operation = of_root ? "rsqrt" : "rcp";
    char name[64];
    if (target->has_mask_registers) {
        snprintf(name, sizeof name, "llvm.x86.avx512.%s14.ps.%u", operation, 32 * count);
        LLVMValueRef all = LLVMConstAllOnes(bt_int_type(b, BT_MAX(count, 8)));
        return bt_intrinsic(b, name, NULL, 0, BT_VALUES(x, x, all));
    }
    snprintf(name, sizeof name, count == 8 ? "llvm.x86.avx.%s.ps.256" : "llvm.x86.sse.%s.ps",
             operation);
    return bt_intrinsic(b, name, NULL, 0, BT_VALUES(x));
}

LLVMValueRef bt_x86_estimate(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef call,
                             LLVMValueRef x)
{
    bool of_root = bt_calls(call, "__bt_rsqrt_estimate");
    if (!bt_is_kind(LLVMTypeOf(x), LLVMVectorTypeKind)) {
        LLVMValueRef four = estimate_register(target, b, bt_splat(b, x, 4), of_root);
        return LLVMBuildExtractElement(b, four, bt_i32(b, 0), "");
    }
    unsigned count = bt_length_of(x);
    unsigned step = BT_MAX(4, BT_MIN(count, target->vector_bytes / 4));
    unsigned pieces = bt_divide_up(count, step);
    LLVMValueRef *results = BT_NEW(LLVMValueRef, pieces);
    for (unsigned i = 0; i < pieces; i++)
        results[i] = estimate_register(target, b, bt_slice(b, x, i * step, step), of_root);
    return bt_slice(b, bt_concatenate(b, results, pieces), 0, count);
}

/* AVX-512 takes two registers at a time. Each of these looks only at the low bits of an index. */
LLVMValueRef bt_x86_permute(LLVMBuilderRef b, const LLVMValueRef *table, unsigned count,
                            LLVMValueRef indices)
{
    static const char *const kinds[] = {[1] = "qi", [2] = "hi", [4] = "d", [8] = "q"};
    unsigned bytes = LLVMGetIntTypeWidth(bt_scalar_type(LLVMTypeOf(indices))) / 8;
    unsigned length = bt_length_of(indices);
    bool is_avx512 = bytes * length == 64;
    if (count > (is_avx512 ? 2 : 1)) {
        unsigned half = count > 2 ? 2 : 1;
        LLVMValueRef bit = LLVMBuildAnd(b, indices, bt_int_like(indices, half * length), "");
        LLVMValueRef is_low = LLVMBuildIsNull(b, bit, "");
        LLVMValueRef low = bt_x86_permute(b, table, half, indices);
        return LLVMBuildSelect(b, is_low, low,
                               bt_x86_permute(b, table + half, count - half, indices), "");
    }
    if (!is_avx512)
        return bt_intrinsic(b, bytes == 1 ? "llvm.x86.ssse3.pshuf.b.128" : "llvm.x86.avx2.permd",
                            NULL, 0, BT_VALUES(table[0], indices));
    char name[64];
    snprintf(name, sizeof name, "llvm.x86.avx512.vpermi2var.%s.512", kinds[bytes]);
    return bt_intrinsic(b, name, NULL, 0, BT_VALUES(table[0], indices, table[count - 1]));
}
