#include "core/destructor.h"

#include <stdlib.h>

struct bt_destructor {
    struct bt_destructor *older;
    bt_destructor_fn *function;
    void *user_data;
};

bool bt_destructors_add(struct bt_destructors *list, bt_destructor_fn *function, void *user_data)
{
    struct bt_destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return false;

    *destructor = (struct bt_destructor){atomic_load(&list->newest), function, user_data};
    while (!atomic_compare_exchange_weak(&list->newest, &destructor->older, destructor))
        continue;
    return true;
}

void bt_destructors_run(struct bt_destructors *list, void *handle)
{
    struct bt_destructor *destructor = atomic_exchange(&list->newest, NULL);
    while (destructor) {
        struct bt_destructor *older = destructor->older;
        destructor->function(handle, destructor->user_data);
        free(destructor);
        destructor = older;
    }
}
