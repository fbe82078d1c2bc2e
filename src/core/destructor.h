/* The callbacks that the application wants called when an object goes. */
#pragma once

#include "util/common.h"

#include <stdatomic.h>

/* Stands for the callback types of contexts, memory objects and programs, which differ only in
 * the type of the handle. */
typedef void bt_destructor_fn(void *handle, void *user_data);

/* Starts as {0}. Any thread may add to it. */
struct bt_destructors {
    _Atomic(struct bt_destructor *) newest;
};

/* Returns false if memory ran out. */
bool bt_destructors_add(struct bt_destructors *list, bt_destructor_fn *function, void *user_data);

/* Calls and forgets them all, newest first. */
void bt_destructors_run(struct bt_destructors *list, void *handle);
