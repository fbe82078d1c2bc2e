#include "abi/binary.h"

#include "util/hash.h"

#include <string.h>

enum { VERSION = 1 };
static const char magic[] = {'B', 'A', 'T', 'O', 'N', 'B', 'I', 'N'};

struct header {
    char magic[8];
    struct bt_hash checksum; /* of everything after it */
    uint32_t version, type;
    uint64_t bitcode_size;
};
_Static_assert(sizeof(struct header) == 40, "the header has no padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the header is little-endian");

static struct bt_hash checksum(const char *binary, size_t size)
{
    size_t start = offsetof(struct header, version);
    return bt_hash((struct bt_span){binary + start, size - start});
}

void bt_write_binary(struct bt_buffer *bytes, const struct bt_binary *binary)
{
    struct header header = {
        .version = VERSION, .type = binary->type, .bitcode_size = binary->bitcode.size};
    memcpy(header.magic, magic, sizeof magic);

    size_t size = sizeof header + binary->bitcode.size;
    char *start = bt_buffer_extend(bytes, size);
    if (!start)
        return;
    memcpy(start, &header, sizeof header);
    memcpy(start + sizeof header, binary->bitcode.data, binary->bitcode.size);
    header.checksum = checksum(start, size);
    memcpy(start, &header, sizeof header);
}

bool bt_read_binary(struct bt_span bytes, struct bt_binary *binary)
{
    struct header header;
    if (bytes.size <= sizeof header)
        return false;

    memcpy(&header, bytes.data, sizeof header);
    *binary = (struct bt_binary){.type = (enum bt_binary_type)header.type,
                                 .bitcode = {bytes.data + sizeof header, header.bitcode_size}};
    return bt_looks_like_binary(bytes) && header.version == VERSION &&
           (header.type == BT_BINARY_OBJECT || header.type == BT_BINARY_LIBRARY ||
            header.type == BT_BINARY_EXECUTABLE) &&
           header.bitcode_size == bytes.size - sizeof header &&
           bt_hash_equal(header.checksum, checksum(bytes.data, bytes.size));
}

bool bt_looks_like_binary(struct bt_span bytes)
{
    return bytes.size >= sizeof magic && memcmp(bytes.data, magic, sizeof magic) == 0;
}
