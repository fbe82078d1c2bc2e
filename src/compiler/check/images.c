#include "compiler/check/images.h"

#include "compiler/check/marks.h"
#include "compiler/lower/line_tables.h"

#include <string.h>

static const char marker_name[] = "bt.texel";
enum { MARKER_HOLDS, MARKER_VIEW, MARKER_KIND, MARKER_DETAILS };

/* OpenCL C's. */
enum { NORMALIZED_COORDS = 1, ADDRESS_MASK = 0xe, FILTER_LINEAR = 0x20 };

struct texel_access {
    struct bt_kernel *k;
    LLVMValueRef view;
    LLVMValueRef sampler; /* its bits, or NULL */
    LLVMValueRef at[4], size[4];
};

static LLVMValueRef read_size(const struct texel_access *access, size_t offset)
{
    LLVMBuilderRef b = access->k->b;
    LLVMValueRef size =
        bt_load(b, bt_int_type(b, 32), bt_offset(b, access->view, bt_i64(b, offset)), 4);
    bt_set_flag(size, BT_UNCHECKED_METADATA);
    return size;
}

static LLVMValueRef has_bits(const struct texel_access *access, uint32_t bits)
{
    LLVMBuilderRef b = access->k->b;
    return LLVMBuildIsNotNull(b, LLVMBuildAnd(b, access->sampler, bt_i32(b, bits), ""), "");
}

/* A linear filter may be asked for the far edge itself. */
static LLVMValueRef texel_at(const struct texel_access *access, LLVMValueRef at, LLVMValueRef size)
{
    LLVMBuilderRef b = access->k->b;
    LLVMTypeRef real = LLVMTypeOf(at), integer = LLVMTypeOf(size);
    if (real == integer)
        return at;
    LLVMValueRef edge = LLVMBuildSIToFP(b, size, real, "");
    at = LLVMBuildSelect(b, has_bits(access, NORMALIZED_COORDS), LLVMBuildFMul(b, at, edge, ""), at,
                         "");
    LLVMValueRef is_at_edge = LLVMBuildAnd(b, has_bits(access, FILTER_LINEAR),
                                           LLVMBuildFCmp(b, LLVMRealOEQ, at, edge, ""), "");
    at = bt_intrinsic(b, "llvm.floor", BT_TYPES(real), BT_VALUES(at));
    at = bt_intrinsic(b, "llvm.fptosi.sat", BT_TYPES(integer, real), BT_VALUES(at));
    return LLVMBuildSub(b, at, LLVMBuildZExt(b, is_at_edge, integer, ""), "");
}

static LLVMValueRef pair(LLVMBuilderRef b, const LLVMValueRef *halves)
{
    LLVMValueRef word = bt_i64(b, 0);
    for (unsigned i = 0; i < 2 && halves[i]; i++)
        word = LLVMBuildOr(b, word,
                           LLVMBuildShl(b, LLVMBuildZExt(b, halves[i], LLVMTypeOf(word), ""),
                                        bt_i64(b, 32 * i), ""),
                           "");
    return word;
}

void bt_mark_texel_access(struct bt_kernel *k, LLVMValueRef call)
{
    static const size_t sizes[] = {offsetof(struct bt_image_view, width),
                                   offsetof(struct bt_image_view, height),
                                   offsetof(struct bt_image_view, depth)};
    LLVMBuilderRef b = k->b;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    const char *type = callee ? strstr(bt_name(callee), "ocl_image") : NULL;
    bool writes = type && strstr(bt_name(callee), "write_image");
    if (!type || !LLVMIsDeclaration(callee) || !(writes || strstr(bt_name(callee), "read_image")))
        return;

    /* Such as ocl_image2d_array_wo. A read takes the nearest layer. */
    type += strlen("ocl_image");
    unsigned dimensions = type[0] - '0';
    unsigned count = dimensions + (writes && strncmp(type + 2, "_array", strlen("_array")) == 0);

    LLVMPositionBuilderBefore(b, call);
    LLVMTypeRef pointer = bt_pointer_type(b, BT_CONSTANT);
    struct texel_access access = {k, .view = bt_cast_opaque(k, LLVMGetOperand(call, 0), pointer)};
    LLVMValueRef coordinates[4], second = LLVMGetOperand(call, 1);
    if (bt_is_kind(LLVMTypeOf(second), LLVMTargetExtTypeKind))
        access.sampler =
            LLVMBuildPtrToInt(b, bt_cast_opaque(k, second, pointer), bt_int_type(b, 32), "");
    bt_split_parts(b, access.sampler ? LLVMGetOperand(call, 2) : second, coordinates);

    LLVMValueRef holds = NULL;
    for (unsigned d = 0; d < count; d++) {
        access.size[d] =
            read_size(&access, d < dimensions ? sizes[d] : offsetof(struct bt_image_view, layers));
        access.at[d] = texel_at(&access, coordinates[d], access.size[d]);
        holds = bt_and(b, holds, LLVMBuildICmp(b, LLVMIntULT, access.at[d], access.size[d], ""));
    }
    if (access.sampler)
        holds = LLVMBuildOr(b, has_bits(&access, ADDRESS_MASK), holds, "");

    uint64_t kind =
        BT_FAULT_TEXEL | (writes ? BT_FAULT_WRITES : 0) | count << BT_FAULT_DETAIL_SHIFT;
    bt_call_marker(b, marker_name,
                   BT_VALUES(holds, access.view, bt_i64(b, kind), pair(b, access.at),
                             pair(b, access.at + 2), pair(b, access.size),
                             pair(b, access.size + 2)));
}

void bt_check_texel_accesses(struct bt_provenance *provenance)
{
    struct bt_kernel *k = provenance->k;
    LLVMValueRef marker = LLVMGetNamedFunction(k->module, marker_name);
    struct bt_list calls = marker ? bt_calls_of(marker) : (struct bt_list){0};
    BT_FOR_EACH (LLVMValueRef, call, calls) {
        if (bt_function_of(call) != k->item && !bt_is_subroutine(bt_function_of(call)))
            continue;
        const struct bt_reach *image = bt_reach_of(provenance, LLVMGetOperand(call, MARKER_VIEW));
        struct bt_fault_values fault = {
            .kind = LLVMConstIntGetZExtValue(LLVMGetOperand(call, MARKER_KIND)),
            .place = bt_note(k, &provenance->notes, bt_source_place(call)),
            .object = image->fields[BT_EXTENT_OBJECT]};
        for (unsigned i = 0; i < BT_FAULT_DETAILS; i++)
            fault.details[i] = LLVMGetOperand(call, MARKER_DETAILS + i);
        LLVMPositionBuilderBefore(k->b, call);
        bt_build_check(k, LLVMGetOperand(call, MARKER_HOLDS), &fault);
        if (fault.kind & BT_FAULT_WRITES) {
            fault.kind |= BT_FAULT_IS_READ_ONLY;
            bt_build_check(k, LLVMBuildIsNotNull(k->b, image->fields[BT_EXTENT_WRITABLE], ""),
                           &fault);
        }
        LLVMInstructionEraseFromParent(call);
    }
}
