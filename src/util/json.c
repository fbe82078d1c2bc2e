#include "util/json.h"

/* Of the well-formed sequence that starts with a byte of 0x80 or more; or 0. */
static size_t sequence_length(const unsigned char *bytes)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = __builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = bytes[0] & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >> 11 == 0xd800 >> 11;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void bt_json_string(struct bt_buffer *json, const char *text)
{
    bt_buffer_append(json, "\"", 1);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = *at < 0x80 ? 1 : sequence_length(at);
        if (length == 0 || *at < ' ' || *at == '"' || *at == '\\')
            bt_buffer_printf(json, "\\u%04x", length ? *at : 0xfffd);
        else
            bt_buffer_append(json, at, length);
        at += BT_MAX(length, 1);
    }
    bt_buffer_append(json, "\"", 1);
}
