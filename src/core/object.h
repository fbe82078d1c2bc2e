/* What every OpenCL object starts with: the loader's dispatch pointer, a kind, and its counts. */
#pragma once

#include "util/common.h"

#include <CL/cl_icd.h>
#include <stdatomic.h>

/* The loader does not look at a platform's version, so the table goes on past the last slot of
 * OpenCL 3.0. The headers may or may not name those that follow. */
extern union bt_dispatch_table {
    cl_icd_dispatch named;
    void *slots[512];
} bt_dispatch;

/* Unlikely values, so that a stray pointer rarely passes for an object. */
enum bt_kind {
    BT_DEAD = 0,
    BT_PLATFORM = 0x42a70001,
    BT_DEVICE,
    BT_CONTEXT,
    BT_QUEUE,
    BT_MEMORY,
    BT_SAMPLER,
    BT_PROGRAM,
    BT_KERNEL,
    BT_EVENT,
    BT_EVENT_SET,
    BT_COMMAND_BUFFER,
    BT_MUTABLE_COMMAND,
};

/* The application counts `references`. Other objects and commands count `internal_references`,
 * where all the references together are one. Dropping the last destroys the object. */
struct bt_object {
    const union bt_dispatch_table *dispatch;
    enum bt_kind kind;
    atomic_uint references, internal_references;
    void (*destroy)(struct bt_object *object);
};

/* These take any handle whose first member is a struct bt_object. */

void bt_object_init(void *handle, enum bt_kind kind, void (*destroy)(struct bt_object *));
void bt_retain(void *handle);
void bt_release(void *handle);
void bt_retain_internal(void *handle);
void bt_release_internal(void *handle);

/* Frees an object from malloc(), so that a stale handle to it no longer passes for one. */
void bt_object_free(void *handle);

/* False for NULL, for another platform's object, and for another kind. */
static inline bool bt_is(const void *handle, enum bt_kind kind)
{
    const struct bt_object *object = handle;
    return object && object->dispatch == &bt_dispatch && object->kind == kind;
}

/* Whether the application has a reference to give up. An object that only others retain has none.
 */
static inline bool bt_is_releasable(const void *handle, enum bt_kind kind)
{
    return bt_is(handle, kind) && ((const struct bt_object *)handle)->references > 0;
}
