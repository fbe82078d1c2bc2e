#include "core/destructor.h"

#include "scheduler/loop/callbacks.h"

#include <stdlib.h>

struct bt_destructor {
    struct bt_destructor *older;
    bt_destructor_fn *function;
    void *user_data;
};

static _Thread_local bool may_call_back;

cl_int bt_destructors_add(struct bt_destructors *list, bt_destructor_fn *function, void *user_data)
{
    cl_int err = bt_callbacks_start();
    if (err != CL_SUCCESS)
        return err;

    struct bt_destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return CL_OUT_OF_HOST_MEMORY;

    *destructor = (struct bt_destructor){atomic_load(&list->newest), function, user_data};
    while (!atomic_compare_exchange_weak(&list->newest, &destructor->older, destructor))
        continue;
    return CL_SUCCESS;
}

static void call_and_dispose(struct bt_job *job)
{
    struct bt_destructors *list = BT_CONTAINER_OF(job, struct bt_destructors, job);

    /* The permission does not extend to the calls that a destructor makes. */
    bool permitted = may_call_back;
    may_call_back = false;
    for (struct bt_destructor *destructor = list->newest, *older; destructor; destructor = older) {
        older = destructor->older;
        destructor->function(list->handle, destructor->user_data);
        free(destructor);
    }
    may_call_back = permitted;
    list->dispose(list->handle);
}

void bt_destructors_run(struct bt_destructors *list, void *handle, void (*dispose)(void *handle))
{
    if (!list->newest) {
        dispose(handle);
        return;
    }

    list->job.run = call_and_dispose;
    list->handle = handle;
    list->dispose = dispose;
    if (may_call_back)
        call_and_dispose(&list->job);
    else
        bt_callbacks_post(&list->job);
}

void bt_release_and_call_back(void *handle)
{
    may_call_back = true;
    bt_release(handle);
    may_call_back = false;
}
