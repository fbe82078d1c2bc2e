/* The checks that the entry points of buffers, images and shared memory have in common. Each
 * explains its refusal through bt_fail(). */
#pragma once

#include "api/enqueue.h"
#include "core/memory/transfer.h"

enum {
    BT_KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    BT_HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    BT_HOST_PTR_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* ---- Creating ---- */

/* That the flags are known, and do not contradict each other. */
bool bt_are_memory_flags(cl_mem_flags flags);

/* The arguments that all calls which create a buffer or an image share. */
cl_int bt_check_creation(cl_context context, const cl_mem_properties *properties,
                         cl_mem_flags flags, const void *host_ptr);

/* Checks the flags of a view of `parent`, and adds those that it inherits. */
cl_int bt_inherit_flags(cl_mem parent, cl_mem_flags *flags);

/* Of an allocation; 0 stands for the default. */
cl_int bt_check_alignment(cl_context context, size_t alignment);

/* ---- Enqueueing ---- */

/* Which way a transfer between a memory object and the host goes, seen from the host. */
enum bt_direction { BT_READ = CL_MAP_READ, BT_WRITE = CL_MAP_WRITE };

/* These follow bt_check_enqueue(): the object is of the right kind and of the queue's context. */
cl_int bt_check_memory(const struct bt_enqueue *enqueue, cl_mem memory);
cl_int bt_check_buffer(const struct bt_enqueue *enqueue, cl_mem buffer);
cl_int bt_check_image(const struct bt_enqueue *enqueue, cl_mem image);

/* An image may have been made for another device of its context. */
cl_int bt_check_image_fits(cl_device_id device, cl_mem image);

/* Finds a range of a buffer. */
cl_int bt_locate_range(const struct bt_enqueue *enqueue, cl_mem buffer, size_t offset, size_t size,
                       struct bt_endpoint *endpoint);

/* That a region of host memory has an address, and that its end has one too. */
cl_int bt_check_addresses(cl_context context, const struct bt_region *region,
                          const struct bt_endpoint *endpoint);

cl_int bt_check_pattern(cl_context context, const void *pattern, size_t pattern_size,
                        uintptr_t start, size_t size);
cl_int bt_check_migration_flags(cl_context context, cl_mem_migration_flags flags);

/* These finish an enqueue call whose endpoints have been found. */
cl_int bt_copy_with_host(const struct bt_enqueue *enqueue, const struct bt_region *region,
                         const struct bt_endpoint *object, const struct bt_endpoint *host,
                         enum bt_direction direction);
cl_int bt_copy_unless_overlapping(const struct bt_enqueue *enqueue, const struct bt_region *region,
                                  const struct bt_endpoint *to, const struct bt_endpoint *from);
cl_int bt_map(const struct bt_enqueue *enqueue, const struct bt_region *region,
              const struct bt_endpoint *endpoint, cl_map_flags flags, void **pointer_ret);

/* Whole enqueue calls, which take any pointer. */
cl_int bt_copy_pointers(const struct bt_enqueue *enqueue, void *to, const void *from, size_t size);
cl_int bt_fill_pointer(const struct bt_enqueue *enqueue, void *to, const void *pattern,
                       size_t pattern_size, size_t size);

#define BT_ROW(size) (&(struct bt_region){{size, 1, 1}})
