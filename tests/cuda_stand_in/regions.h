/* The memory that the device can reach. */
#pragma once

#include "base.h"

/* Makes an address non-canonical, so that the host faults on it. */
#define DEVICE_BIT (1ull << 54)

enum region_kind { DEVICE, VARIABLE, MANAGED, PINNED, REGISTERED };

struct region {
    uint64_t start, size;
    enum region_kind kind;
};

/* Changes whenever a region goes, after which copies of regions are stale. */
extern _Atomic uint64_t regions_version;

/* Returns the address of new junk, or 0. */
uint64_t region_allocate(enum region_kind kind, size_t size, size_t alignment);

/* Fails if the range overlaps another. */
bool region_add(struct region region);

void region_remove(uint64_t start);
bool region_find(uint64_t address, struct region *found);

static inline bool region_holds(const struct region *region, uint64_t address, uint64_t size)
{
    uint64_t offset = address - region->start;
    return offset < region->size && size <= region->size - offset;
}

static inline char *backing_of(uint64_t address)
{
    return (char *)(address & ~DEVICE_BIT);
}
