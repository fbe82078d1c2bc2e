/* Where a value waits while its work-item is at a barrier. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

struct bt_slot {
    enum { BT_SLOT_OF_GROUP, BT_SLOT_OF_VECTOR, BT_SLOT_OF_LANE } owner;
    LLVMTypeRef type;
    uint64_t offset;
    int64_t stride; /* a vector's slot holds the first lane's value */
};

struct bt_slot *bt_new_slot(struct bt_kernel *k, LLVMTypeRef type, struct bt_shape in_vector,
                            bool is_same_in_group);

/* At the builder's position in the item function. */
void bt_save(struct bt_kernel *k, const struct bt_slot *slot, LLVMValueRef value);
LLVMValueRef bt_restore(struct bt_kernel *k, const struct bt_slot *slot);

/* Removes the saving of what a region has restored and left unchanged. */
void bt_drop_redundant_saves(LLVMValueRef region);

/* A phi and the values that flow into it take turns in one slot where they can, so that an
 * accumulator is not copied by the regions that leave it alone. Starts as {0}. */
struct bt_slot_sharing {
    struct bt_map owners;   /* a forest of values */
    struct bt_map barriers; /* for each root, a bit for each barrier at which it is in use */
};

void bt_note_live(struct bt_slot_sharing *sharing, LLVMValueRef value, unsigned barrier);
void bt_share_slots(struct bt_slot_sharing *sharing, const struct bt_shapes *in_vector,
                    const struct bt_shapes *in_group, LLVMValueRef function);
LLVMValueRef bt_owner_of_slot(const struct bt_slot_sharing *sharing, LLVMValueRef value);
