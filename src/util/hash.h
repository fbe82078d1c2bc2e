/* XXH3 with 128 bits: for keys and checksums, not against an adversary. */
#pragma once

#include "util/buffer.h"

struct bt_hash {
    uint64_t low, high;
};

struct bt_hash bt_hash(struct bt_span bytes);

/* The hash of what gave `previous`, followed by `bytes`. */
struct bt_hash bt_hash_more(struct bt_hash previous, struct bt_span bytes);

static inline bool bt_hash_equal(struct bt_hash a, struct bt_hash b)
{
    return a.low == b.low && a.high == b.high;
}
