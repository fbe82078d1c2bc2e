/* Whatever passes for a program binary is just what would be written for its contents. */
#include "fuzz.h"

#include "abi/binary.h"
#include "util/hash.h"

enum { CHECKSUM_AT = 8, CHECKED_FROM = 24 };

static void check(const char *bytes, size_t size)
{
    struct bt_binary binary;
    if (!bt_read_binary((struct bt_span){bytes, size}, &binary))
        return;
    struct bt_buffer written = {0};
    bt_write_binary(&written, &binary);
    require(is_same(&written, bytes, size));
    bt_buffer_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check((const char *)data, size);
    if (size < CHECKED_FROM)
        return 0;

    /* No fuzzer would find the checksum. */
    char *mended = memcpy(malloc(size), data, size);
    struct bt_hash hash = bt_hash((struct bt_span){mended + CHECKED_FROM, size - CHECKED_FROM});
    memcpy(mended + CHECKSUM_AT, &hash, sizeof hash);
    check(mended, size);
    free(mended);
    return 0;
}
