#include "core/memory/residency.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A change cuts an extent at each of its two ends, at worst. */
enum { GROWTH_OF_CHANGE = 2 };

static bool make_room(struct bt_residency *residency, unsigned changes)
{
    size_t needed = residency->count + GROWTH_OF_CHANGE * (residency->reserved + changes);
    if (needed <= residency->capacity)
        return true;
    struct bt_extent *extents = reallocarray(residency->extents, 2 * needed, sizeof *extents);
    if (!extents)
        return false;
    residency->extents = extents;
    residency->capacity = 2 * needed;
    return true;
}

bool bt_residency_init(struct bt_residency *residency, size_t size, bt_memory_set holders)
{
    *residency = (struct bt_residency){0};
    if (!make_room(residency, 1))
        return false;
    residency->extents[residency->count++] = (struct bt_extent){size, holders};
    return true;
}

bool bt_residency_reserve(struct bt_residency *residency, unsigned changes)
{
    bool has_room = make_room(residency, changes);
    residency->reserved += has_room ? changes : 0;
    return has_room;
}

void bt_residency_unreserve(struct bt_residency *residency)
{
    assert(residency->reserved > 0);
    residency->reserved--;
}

void bt_residency_free(struct bt_residency *residency)
{
    free(residency->extents);
}

static size_t index_at(const struct bt_residency *residency, size_t offset)
{
    size_t low = 0, high = residency->count - 1;
    assert(offset < residency->extents[high].end);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (residency->extents[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct bt_extent bt_residency_at(const struct bt_residency *residency, size_t offset)
{
    return residency->extents[index_at(residency, offset)];
}

/* Returns the index of the extent that then starts at `offset`, or their count at the end. */
static size_t cut_at(struct bt_residency *residency, size_t offset)
{
    if (offset == 0)
        return 0;
    size_t index = index_at(residency, offset - 1);
    struct bt_extent *extent = &residency->extents[index];
    if (extent->end > offset) {
        memmove(extent + 1, extent, (residency->count++ - index) * sizeof *extent);
        extent->end = offset;
    }
    return index + 1;
}

/* Joins equal neighbours among the extents from `first` to `last`. */
static void join(struct bt_residency *residency, size_t first, size_t last)
{
    struct bt_extent *extents = residency->extents;
    size_t kept = first;
    for (size_t i = first + 1; i <= last; i++) {
        kept += extents[i].holders != extents[kept].holders;
        extents[kept] = extents[i];
    }
    memmove(extents + kept + 1, extents + last + 1,
            (residency->count - last - 1) * sizeof *extents);
    residency->count -= last - kept;
}

void bt_residency_change(struct bt_residency *residency, size_t start, size_t end,
                         bt_memory_set added, bt_memory_set removed)
{
    bt_residency_unreserve(residency);
    size_t first = cut_at(residency, start), after = cut_at(residency, end);
    for (size_t i = first; i < after; i++) {
        bt_memory_set holders = (residency->extents[i].holders & ~removed) | added;
        if (holders)
            residency->extents[i].holders = holders;
    }
    join(residency, first ? first - 1 : 0, BT_MIN(after, residency->count - 1));
}
