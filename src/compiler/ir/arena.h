/* Memory and containers that last until the current kernel has been generated. Running out ends
 * baton-cc, which the library reports as a failed build. */
#pragma once

#include "util/common.h"

/* Zeroed. */
void *bt_arena_allocate(size_t size);
void bt_arena_free_all(void);

#define BT_NEW(type, count) ((type *)bt_arena_allocate(sizeof(type) * (count)))

/* A growing array of pointers. Starts as {0}. */
struct bt_list {
    void **items;
    unsigned count, capacity;
};

void bt_list_add(struct bt_list *list, void *item);
void bt_list_add_once(struct bt_list *list, void *item);
bool bt_list_has(const struct bt_list *list, const void *item);

/* The body may add to the list, and then visits the new items too. It may not `break`. */
#define BT_FOR_EACH(type, item, list)                                                              \
    for (unsigned item##_index = 0; item##_index < (list).count; item##_index++)                   \
        for (__typeof__(type)(item) = (list).items[item##_index], *item##_once = &(item);          \
             item##_once; item##_once = NULL)

/* A hash table from pointers to pointers. Starts as {0}. */
struct bt_map {
    struct bt_map_entry *entries;
    size_t count, capacity;
};

/* NULL if there is no such key. */
void *bt_map_get(const struct bt_map *map, const void *key);
void bt_map_set(struct bt_map *map, const void *key, void *value);

/* The map as a set. Returns whether the key is new. */
bool bt_map_add(struct bt_map *map, void *key);
