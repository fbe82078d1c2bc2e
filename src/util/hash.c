#include "util/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct bt_hash bt_hash(struct bt_span bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return (struct bt_hash){hash.low64, hash.high64};
}

struct bt_hash bt_hash_more(struct bt_hash previous, struct bt_span bytes)
{
    struct bt_hash both[2] = {previous, bt_hash(bytes)};
    return bt_hash((struct bt_span){(const char *)both, sizeof both});
}
