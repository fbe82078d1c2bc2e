#include "compiler/cpu/analysis/access.h"

#include "compiler/cpu/analysis/offsets.h"
#include "compiler/ir/debug_options.h"

static bool fits_vectors(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    return !bt_is_kind(type, LLVMStructTypeKind) && !bt_is_kind(type, LLVMArrayTypeKind) &&
           bt_is_machine_word(LLVMSizeOfTypeInBits(layout, bt_scalar_type(type)));
}

/* On AMD's processors AVX2's masked stores are microcode, and its masked loads stream at half the
 * speed. */
static bool mask_is_free(const struct bt_subtarget *target, LLVMValueRef inst)
{
    return target->has_mask_registers ||
           (LLVMIsALoadInst(inst) && bt_space_of(bt_address_of(inst)) != BT_GLOBAL);
}

static enum bt_pattern pattern_of(struct bt_access *access, int64_t stride, bool is_load)
{
    int64_t bytes = access->element_bytes, count = access->element_count;
    if (access->is_aos)
        return stride == bytes * count  ? BT_CONTIGUOUS
               : stride == 0 && is_load ? BT_SAME_ADDRESS
                                        : BT_SCATTERED;
    if (stride == 0)
        return BT_SAME_ADDRESS;
    if (count == 1 && stride == bytes)
        return bt_is_skipped("contiguous-accesses") ? BT_SCATTERED : BT_CONTIGUOUS;
    if (count == 1 && stride == -bytes)
        return bt_is_skipped("reversed-accesses") ? BT_SCATTERED : BT_REVERSED;

    int64_t length = stride / bytes;
    if (stride % bytes != 0 || length < count || length > BT_MAX(4, 2 * count))
        return BT_SCATTERED;
    if ((!is_load && length > count && !access->mask_is_free) ||
        bt_is_skipped("interleaved-accesses"))
        return BT_SCATTERED;
    access->record_length = length;
    return BT_INTERLEAVED;
}

static bool suits_hardware(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                           LLVMValueRef inst, const struct bt_access *access)
{
    if (access->element_bytes * access->element_count < 4)
        return target->gather_is_very_fast && !access->is_aos && bt_may_read_more(inst) &&
               bt_has_short_offsets(shapes, inst) && !bt_is_skipped("word-gathers");
    if (access->element_count > 1 || bt_is_skipped("hardware-gathers"))
        return false;
    if (!LLVMIsALoadInst(inst))
        return target->scatter_is_fast;
    return access->is_irregular ? target->gather_is_fast : target->gather_is_very_fast;
}

struct bt_access bt_classify_access(const struct bt_subtarget *target,
                                    const struct bt_shapes *shapes, LLVMValueRef inst)
{
    LLVMTargetDataRef layout = bt_layout_of(inst);
    LLVMTypeRef type = bt_accessed_type(inst);
    struct bt_shape address = bt_shape_of(shapes, bt_address_of(inst));
    /* Volatile local memory is how old code makes lanes see each other's stores, as vectors do. */
    bool is_ordinary =
        bt_is_plain_access(inst) || (bt_space_of(bt_address_of(inst)) == BT_LOCAL &&
                                     LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic);
    if (!is_ordinary || !fits_vectors(layout, type))
        return (struct bt_access){.pattern = BT_PER_LANE};

    struct bt_access access = {.element = bt_scalar_type(type),
                               .element_count = bt_element_count(type)};
    unsigned bytes = LLVMStoreSizeOfType(layout, type);
    bool is_aos = shapes->options.is_aos && bt_is_kind(type, LLVMVectorTypeKind);
    bool is_dense_pair = bytes == 8 && access.element_count == 2 && address.stride == 8 && !is_aos;
    if (access.element_count > 1 && bt_is_machine_word(8 * bytes) && !is_dense_pair) {
        access.element = LLVMIntTypeInContext(LLVMGetTypeContext(type), 8 * bytes);
        access.element_count = 1;
    }
    access.is_aos = is_aos && access.element_count > 1;
    access.element_bytes = bytes / access.element_count;
    access.block_length = target->has_mask_registers ? UINT32_MAX : 16 / access.element_bytes;
    access.takes_mask = access.element_bytes >= target->min_masked_bytes;
    bool is_load = LLVMIsALoadInst(inst);
    access.mask_is_free = access.takes_mask && mask_is_free(target, inst);
    access.is_irregular = address.certainty == BT_VARYING;
    access.uses_hardware = suits_hardware(target, shapes, inst, &access);
    access.pattern =
        access.is_irregular ? BT_SCATTERED : pattern_of(&access, address.stride, is_load);
    access.certainty = access.pattern == BT_SCATTERED ? BT_PROVEN : address.certainty;

    bool may_scatter = access.pattern == BT_SCATTERED || access.certainty == BT_POSSIBLE;
    if (may_scatter && is_load && access.element_count == 1 && bt_is_plain_access(inst))
        access.table_registers = bt_table_registers(target, shapes, inst, access.element_bytes);
    if (access.table_registers) {
        access.pattern = BT_TABLE;
        access.certainty = BT_LIKELY;
    }
    return access;
}
