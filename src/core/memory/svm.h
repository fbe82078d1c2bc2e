/* Freeing shared virtual memory, at once or by a command. */
#pragma once

#include "core/queue/command.h"

typedef void bt_svm_free_fn(cl_command_queue queue, cl_uint count, void *pointers[],
                            void *user_data);

/* Anything but the start of an allocation is reported, and left alone. NULL is ignored. */
void bt_svm_free(cl_context context, void *pointer);

/* Without a function, the command frees the pointers itself. */
cl_int bt_enqueue_svm_free(const struct bt_enqueue *enqueue, void *const *pointers, cl_uint count,
                           bt_svm_free_fn *function, void *user_data);
