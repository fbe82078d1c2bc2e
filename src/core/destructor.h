/* The callbacks that the application wants called when an object goes. */
#pragma once

#include "core/object.h"
#include "scheduler/loop/job.h"

/* Stands for the callback types of contexts and memory objects, which differ only in the type of
 * the handle. */
typedef void bt_destructor_fn(void *handle, void *user_data);

/* Starts as {0}. Any thread may add to it. */
struct bt_destructors {
    _Atomic(struct bt_destructor *) newest;

    /* Set once the object is going. */
    struct bt_job job;
    void *handle;
    void (*dispose)(void *handle);
};

cl_int bt_destructors_add(struct bt_destructors *list, bt_destructor_fn *function, void *user_data);

/* Calls them all, newest first, and then `dispose`, which may free the list. The last reference can
 * go on a worker or inside a cancel, where the application must not be called; so unless the list
 * is empty, this happens later, on the callback thread. */
void bt_destructors_run(struct bt_destructors *list, void *handle, void (*dispose)(void *handle));

/* bt_release() for an entry point in which the application expects to be called back: whatever this
 * destroys has its destructors run before it returns. */
void bt_release_and_call_back(void *handle);
