/* The commands other than launches, as a device receives them. Each address is in the device's own
 * memory or in the host's. */
#pragma once

#include "util/common.h"

enum { BT_MAX_PATTERN_SIZE = 128 };

/* A region of bytes: `size[0]` in a row, `size[1]` rows in a slice, `size[2]` slices. */
struct bt_region {
    size_t size[3];
};

/* Where a region lies. */
struct bt_pitched_ptr {
    char *address;
    size_t row_pitch, slice_pitch;
};

/* The payload of `copy`, whose units are the region's bytes. */
struct bt_copy {
    struct bt_region region;
    struct bt_pitched_ptr to, from;
};

/* The payload of `fill`, whose units are the region's bytes. The pattern repeats with a period
 * that is a power of two, and divides a row's size. */
struct bt_fill {
    struct bt_region region;
    struct bt_pitched_ptr to;
    char pattern[BT_MAX_PATTERN_SIZE];
};

/* The payload of `prefetch`, whose units are its bytes. */
struct bt_prefetch {
    const char *start;
    size_t size;
    bool to_host; /* or else to the device */
};

/* The payload of `call` and `release`, which are one unit. */
struct bt_call {
    void (*function)(void *arguments);
    bool has_arguments;
    _Alignas(16) char arguments[];
};

static inline uint64_t bt_region_bytes(const struct bt_region *region)
{
    return (uint64_t)region->size[0] * region->size[1] * region->size[2];
}

static inline char *bt_address_in(const struct bt_pitched_ptr *pitched, const size_t at[3])
{
    return pitched->address + at[2] * pitched->slice_pitch + at[1] * pitched->row_pitch + at[0];
}
