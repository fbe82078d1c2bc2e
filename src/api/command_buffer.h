/* What the files of cl_khr_command_buffer share, with each other and with dispatch.c. */
#pragma once

#include "core/replay/command_buffer.h"

enum {
    BT_UPDATABLE_FIELDS = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR |
                          CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR |
                          CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
};

/* Reads a list that may have a bitfield called `name`, and the asserts called `asserts_name`.
 * Values that are not there stay as they are. Returns false if it has anything else. */
bool bt_read_properties(const cl_properties *given, struct bt_property_list *copy,
                        cl_properties name, cl_bitfield *value, cl_properties asserts_name,
                        cl_bitfield *asserts);

/* The headers may have prototypes of an earlier revision, so these do not bear their own names. */
struct bt_named_function {
    const char *name;
    void *address;
};
#define BT_NAMED(name, function) {#name, _Generic(&(function), name##_fn: (function))}

extern const struct bt_named_function bt_recording_functions[], bt_mutable_dispatch_functions[];
