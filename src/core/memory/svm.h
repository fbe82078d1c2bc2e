/* Shared virtual memory. It has one address for all, and is never migrated by the runtime. So the
 * only bookkeeping is a record of each allocation, which retains its context. */
#pragma once

#include "core/context.h"
#include "core/queue/command.h"

typedef void bt_svm_free_fn(cl_command_queue queue, cl_uint count, void *pointers[],
                            void *user_data);

/* Returns NULL if memory ran out. */
void *bt_svm_allocate(cl_context context, size_t size, size_t alignment);

/* Anything but the start of an allocation is reported, and left alone. NULL is ignored. */
void bt_svm_free(cl_context context, void *pointer);

/* The bytes from `pointer` to the end of the allocation that it points into; 0 if there is none. */
size_t bt_svm_bytes_from(cl_context context, const void *pointer);

/* Before a launch, which may reach any of the context's allocations. */
cl_int bt_svm_prepare(cl_context context, cl_device_id device);

/* Without a function, the command frees the pointers itself. */
cl_int bt_enqueue_svm_free(const struct bt_enqueue *enqueue, void *const *pointers, cl_uint count,
                           bt_svm_free_fn *function, void *user_data);
