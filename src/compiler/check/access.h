/* An access of the program's, as the checks see it. A copy is two. */
#pragma once

#include "compiler/check/provenance.h"

struct bt_checked_access {
    LLVMValueRef inst, pointer;
    LLVMValueRef bytes; /* a 64-bit integer */
    unsigned alignment;
    bool writes, is_atomic;
    uint64_t place;
};

static inline struct bt_fault_values bt_fault_of(const struct bt_checked_access *access,
                                                 const struct bt_reach *reach,
                                                 enum bt_fault_kind kind)
{
    return (struct bt_fault_values){.kind = kind | (access->writes ? BT_FAULT_WRITES : 0) |
                                            (access->is_atomic ? BT_FAULT_IS_ATOMIC : 0),
                                    .place = access->place,
                                    .object = reach->fields[BT_EXTENT_OBJECT],
                                    .details = {reach->fields[BT_EXTENT_OFFSET], access->bytes}};
}
