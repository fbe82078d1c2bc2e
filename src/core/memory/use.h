/* How a command names the memory objects that it reads and writes.
 *
 * Where the context has only the host's memory, that just keeps them alive. Otherwise the command,
 * once nothing else blocks it, waits until its bytes are current where it runs: see migration.h.
 */
#pragma once

#include "core/memory/migration.h"
#include "core/queue/command.h"

struct bt_memory_use {
    cl_mem memory;
    size_t offset, size;
    enum bt_access access;
};

/* Each step is for one `device`, in whose memory the command works.
 *
 * 1. For each object: makes room for it there, or explains why there is none. */
cl_int bt_memory_prepare(cl_mem memory, cl_device_id device);
cl_int bt_memory_prepare_all(const cl_mem *objects, size_t count,
                             cl_device_id device); /* or NULLs */

/* 2. Adds to the plan what `count` uses need, and calls bt_command_new(). */
cl_event bt_command_new_using(const struct bt_enqueue *enqueue, struct bt_command_plan *plan,
                              unsigned count);

/* 3. For each use of the new command. Returns the address of the object's first byte. */
char *bt_command_use(cl_event command, cl_device_id device, const struct bt_memory_use *use);

/* What a command has to acquire. Where the context has one memory, that is nothing. */
const struct bt_acquisition *bt_acquisitions_of(cl_event command, unsigned *count);

/* An object's address by itself, after the first step. */
char *bt_address_on(cl_mem memory, cl_device_id device);

static inline struct bt_memory_use bt_use_of_whole(cl_mem memory, enum bt_access access)
{
    return (struct bt_memory_use){memory, 0, memory->size, access};
}

/* The most that a kernel may do with an object. */
static inline enum bt_access bt_kernel_access(cl_mem memory)
{
    return memory->flags & CL_MEM_READ_ONLY ? BT_READS : BT_MODIFIES;
}
