/* The objects that pointers come from: arguments and variables. */
#pragma once

#include "compiler/check/marker.h"

/* The fields of a struct bt_pointer_extent, and the note with the object's name. */
enum { BT_EXTENT_OFFSET, BT_EXTENT_SIZE, BT_EXTENT_WRITABLE, BT_EXTENT_OBJECT, BT_EXTENT_FIELDS };

/* What a pointer may reach, as 64-bit integers. */
struct bt_reach {
    LLVMValueRef fields[BT_EXTENT_FIELDS];
};

/* A variable, or an argument of the kernel. */
bool bt_is_object(const struct bt_kernel *k, LLVMValueRef value);

/* Of such an object. It builds code only for an alloca of no fixed size. */
struct bt_reach bt_reach_of_object(const struct bt_kernel *k, struct bt_notes *notes,
                                   LLVMValueRef object);

/* The objects of `function` whose addresses may come back out of memory or an integer. */
struct bt_list bt_escaped_objects(const struct bt_kernel *k, LLVMValueRef function);

/* Builds the search for the object that a pointer of unknown origin is in: among `escaped`, and
 * then among all that the library knows. */
struct bt_reach bt_search_object(const struct bt_kernel *k, struct bt_notes *notes,
                                 const struct bt_list *escaped, LLVMValueRef pointer);
