#include "api/reply.h"

#include <string.h>

cl_int bt_reply_bytes(const struct bt_reply *reply, const void *bytes, size_t size)
{
    if (reply->value) {
        if (reply->capacity < size)
            return CL_INVALID_VALUE;
        if (size)
            memcpy(reply->value, bytes, size);
    }
    if (reply->size_ret)
        *reply->size_ret = size;
    return CL_SUCCESS;
}

cl_int bt_reply_string(const struct bt_reply *reply, const char *string)
{
    return bt_reply_bytes(reply, string, strlen(string) + 1);
}

cl_int bt_reply_and_free(const struct bt_reply *reply, struct bt_buffer *answer)
{
    cl_int err =
        answer->failed ? CL_OUT_OF_HOST_MEMORY : bt_reply_bytes(reply, answer->data, answer->size);
    bt_buffer_free(answer);
    return err;
}
