#include "compiler/ir/arena.h"

#include <obstack.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 32 }; /* bytes after each block, in which the sanitizer sees an overrun */
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
enum { RED_ZONE = 0 };
#endif

static struct obstack arena;
static bool arena_is_open;

void *bt_arena_allocate(size_t size)
{
    if (!arena_is_open)
        obstack_begin(&arena, 1 << 16);
    arena_is_open = true;
    char *block = obstack_alloc(&arena, size + RED_ZONE);
    ASAN_POISON_MEMORY_REGION(block + size, RED_ZONE);
    return memset(block, 0, size);
}

void bt_arena_free_all(void)
{
    if (arena_is_open)
        obstack_free(&arena, NULL);
    arena_is_open = false;
}

void bt_list_add(struct bt_list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = BT_MAX(4, 2 * list->capacity);
        void **items = BT_NEW(void *, list->capacity);
        for (unsigned i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

bool bt_list_has(const struct bt_list *list, const void *item)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

void bt_list_add_once(struct bt_list *list, void *item)
{
    if (!bt_list_has(list, item))
        bt_list_add(list, item);
}

struct bt_map_entry {
    const void *key;
    void *value;
};

/* The entry with this key, or the empty one where it would go. */
static struct bt_map_entry *find_entry(const struct bt_map *map, const void *key)
{
    for (size_t i = (uintptr_t)key * 0x9e3779b97f4a7c15U >> 32;; i++) {
        struct bt_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

static void grow(struct bt_map *map)
{
    struct bt_map old = *map;
    map->capacity = BT_MAX(16, 4 * old.capacity);
    map->entries = BT_NEW(struct bt_map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_entry(map, old.entries[i].key) = old.entries[i];
}

void *bt_map_get(const struct bt_map *map, const void *key)
{
    return map->count ? find_entry(map, key)->value : NULL;
}

void bt_map_set(struct bt_map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct bt_map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct bt_map_entry){key, value};
}

bool bt_map_add(struct bt_map *map, void *key)
{
    if (bt_map_get(map, key))
        return false;
    bt_map_set(map, key, key);
    return true;
}
