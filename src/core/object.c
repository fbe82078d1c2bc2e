#include "core/object.h"

#include "core/leak_tracker.h"

#include <stdlib.h>

void bt_object_init(void *handle, enum bt_kind kind, void (*destroy)(struct bt_object *))
{
    struct bt_object *object = handle;
    object->dispatch = &bt_dispatch;
    object->kind = kind;
    atomic_init(&object->references, 1);
    atomic_init(&object->internal_references, 1);
    object->destroy = destroy;

    /* Events enter once they are whole, and internal objects have no kind. */
    if (kind != BT_EVENT && kind != BT_DEAD)
        bt_leak_tracker_add(object);
}

void bt_retain(void *handle)
{
    struct bt_object *object = handle;
    /* A query can hand back an object that only its children still retain. */
    if (atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed) == 0)
        bt_retain_internal(object);
}

void bt_release(void *handle)
{
    struct bt_object *object = handle;
    if (atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1)
        bt_release_internal(object);
}

void bt_retain_internal(void *handle)
{
    struct bt_object *object = handle;
    atomic_fetch_add_explicit(&object->internal_references, 1, memory_order_relaxed);
}

void bt_release_internal(void *handle)
{
    struct bt_object *object = handle;
    if (atomic_fetch_sub_explicit(&object->internal_references, 1, memory_order_acq_rel) == 1) {
        bt_leak_tracker_remove(object);
        object->destroy(object);
    }
}

void bt_object_free(void *handle)
{
    bt_leak_tracker_remove(handle);

    /* Volatile, or the compiler drops a store that only precedes free(). */
    ((volatile struct bt_object *)handle)->kind = BT_DEAD;
    free(handle);
}
