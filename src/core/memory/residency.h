/* Which of a context's memories hold the current bytes of each part of an object. */
#pragma once

#include "util/common.h"

/* A bit for each memory. It is empty for bytes that have never been given a value. */
typedef uint32_t bt_memory_set;
#define BT_ALL_MEMORIES UINT32_MAX

/* It starts where the one before it ends. */
struct bt_extent {
    size_t end;
    bt_memory_set holders;
};

/* Neighbouring extents have different holders. Its owner provides the locking. */
struct bt_residency {
    struct bt_extent *extents;
    size_t count, capacity;
    size_t reserved; /* changes that are sure to find room */
};

/* These return false if memory ran out. */
bool bt_residency_init(struct bt_residency *residency, size_t size, bt_memory_set holders);
bool bt_residency_reserve(struct bt_residency *residency, unsigned changes);

void bt_residency_unreserve(struct bt_residency *residency);
void bt_residency_free(struct bt_residency *residency);

/* The extent that `offset` lies in. */
struct bt_extent bt_residency_at(const struct bt_residency *residency, size_t offset);

/* Takes `removed` from the holders of a range, and then adds `added`, except where that would leave
 * none. It uses up one reserved change, and so cannot fail. */
void bt_residency_change(struct bt_residency *residency, size_t start, size_t end,
                         bt_memory_set added, bt_memory_set removed);
