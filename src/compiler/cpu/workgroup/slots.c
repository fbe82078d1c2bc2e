#include "compiler/cpu/workgroup/slots.h"

#include "compiler/ir/debug_options.h"

static LLVMTypeRef stored_type(LLVMBuilderRef b, LLVMTypeRef type)
{
    return type == bt_int_type(b, 1) ? bt_int_type(b, 8) : type;
}

static uint64_t size_of(const struct bt_kernel *k, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(k->module), type);
}

struct bt_slot *bt_new_slot(struct bt_kernel *k, LLVMTypeRef type, struct bt_shape in_vector,
                            bool is_same_in_group)
{
    struct bt_slot *slot = BT_NEW(struct bt_slot, 1);
    slot->type = type;
    uint64_t size = size_of(k, type);
    is_same_in_group &= !bt_is_skipped("uniform-slots");
    if (is_same_in_group) {
        slot->owner = BT_SLOT_OF_GROUP;
    } else if (k->cpu->lanes == 1 ||
               (in_vector.certainty == BT_PROVEN && !bt_is_skipped("strided-slots"))) {
        slot->owner = BT_SLOT_OF_VECTOR;
        slot->stride = k->cpu->lanes > 1 ? in_vector.stride : 0;
    } else {
        slot->owner = BT_SLOT_OF_LANE;
        size *= k->cpu->lanes;
    }
    uint64_t alignment = BT_MIN(BT_MAX(size & -size, 1), BT_CACHE_LINE);
    slot->offset = bt_reserve(is_same_in_group ? &k->cpu->shared_bytes : &k->cpu->saved_bytes, size,
                              alignment);
    return slot;
}

static LLVMValueRef times_lane(struct bt_kernel *k, int64_t step)
{
    return LLVMBuildMul(k->b, bt_param(k, BT_ITEM_LANE), bt_i64(k->b, step), "");
}

static LLVMValueRef address_of(struct bt_kernel *k, const struct bt_slot *slot, unsigned shared)
{
    LLVMValueRef block = bt_param(k, slot->owner == BT_SLOT_OF_GROUP ? shared : BT_PARAM_SAVED);
    LLVMValueRef address = bt_offset(k->b, block, bt_i64(k->b, slot->offset));
    if (slot->owner != BT_SLOT_OF_LANE)
        return address;
    return bt_offset(k->b, address, times_lane(k, (int64_t)size_of(k, slot->type)));
}

void bt_save(struct bt_kernel *k, const struct bt_slot *slot, LLVMValueRef value)
{
    if (slot->stride != 0)
        value = bt_advance(k->b, value, times_lane(k, -slot->stride));
    value = LLVMBuildZExtOrBitCast(k->b, value, stored_type(k->b, slot->type), "");
    bt_store(k->b, value, address_of(k, slot, BT_PARAM_GROUP_OUT), 1);
}

LLVMValueRef bt_restore(struct bt_kernel *k, const struct bt_slot *slot)
{
    LLVMValueRef value =
        bt_load(k->b, stored_type(k->b, slot->type), address_of(k, slot, BT_PARAM_GROUP_IN), 1);
    if (LLVMTypeOf(value) != slot->type) {
        value = LLVMBuildTrunc(k->b, value, slot->type, "");
        LLVMSetNUW(value, true);
    }
    return slot->stride ? bt_advance(k->b, value, times_lane(k, slot->stride)) : value;
}

void bt_drop_redundant_saves(LLVMValueRef region)
{
    BT_FOR_CODE (inst, region) {
        LLVMValueRef load =
            LLVMIsAStoreInst(inst) ? LLVMIsALoadInst(LLVMGetOperand(inst, 0)) : NULL;
        if (!load || bt_address_of(load) != bt_address_of(inst))
            continue;
        /* A slot is written only on the way out of a region, so nothing came in between. */
        struct bt_list roots = {0};
        bt_find_roots(bt_address_of(inst), &roots);
        if (bt_list_has(&roots, LLVMGetParam(region, BT_PARAM_SAVED)))
            LLVMInstructionEraseFromParent(inst);
    }
}

static uintptr_t barriers_of(const struct bt_slot_sharing *sharing, LLVMValueRef owner)
{
    return (uintptr_t)bt_map_get(&sharing->barriers, owner);
}

/* Barriers that get the same bit only prevent some sharing. */
void bt_note_live(struct bt_slot_sharing *sharing, LLVMValueRef value, unsigned barrier)
{
    bt_map_set(&sharing->barriers, value,
               (void *)(barriers_of(sharing, value) | (uintptr_t)1 << barrier % 64));
}

LLVMValueRef bt_owner_of_slot(const struct bt_slot_sharing *sharing, LLVMValueRef value)
{
    while (bt_map_get(&sharing->owners, value))
        value = bt_map_get(&sharing->owners, value);
    return value;
}

static bool needs_lane_slot(const struct bt_shapes *in_vector, const struct bt_shapes *in_group,
                            LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && !bt_is_uniform(in_group, value) &&
           (in_vector->options.lanes == 1 || bt_shape_of(in_vector, value).certainty != BT_PROVEN);
}

void bt_share_slots(struct bt_slot_sharing *sharing, const struct bt_shapes *in_vector,
                    const struct bt_shapes *in_group, LLVMValueRef function)
{
    BT_FOR_CODE (phi, function) {
        if (!LLVMIsAPHINode(phi) || !needs_lane_slot(in_vector, in_group, phi))
            continue;
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef owner = bt_owner_of_slot(sharing, phi);
            LLVMValueRef other = bt_owner_of_slot(sharing, LLVMGetIncomingValue(phi, i));
            uintptr_t ours = barriers_of(sharing, owner), theirs = barriers_of(sharing, other);
            if (other == owner || !needs_lane_slot(in_vector, in_group, other) || (ours & theirs))
                continue;
            bt_map_set(&sharing->owners, other, owner);
            bt_map_set(&sharing->barriers, owner, (void *)(ours | theirs));
        }
    }
}
