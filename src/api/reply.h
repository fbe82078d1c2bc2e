/* How entry points answer: the size-and-copy rules of every query, and errcode_ret. */
#pragma once

#include "util/buffer.h"

#include <CL/cl.h>

struct bt_reply {
    size_t capacity;
    void *value;
    size_t *size_ret;
};

cl_int bt_reply_bytes(const struct bt_reply *reply, const void *bytes, size_t size);
cl_int bt_reply_string(const struct bt_reply *reply, const char *string);

/* For an answer that has been put together, and may have run out of memory. */
cl_int bt_reply_and_free(const struct bt_reply *reply, struct bt_buffer *answer);

#define BT_REPLY(reply, type, value) bt_reply_bytes(reply, &(type){value}, sizeof(type))

/* Ends a call that makes something: returns `made`, or NULL after an error. */
static inline void *bt_made(void *made, cl_int err, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = err;
    return err == CL_SUCCESS ? made : NULL;
}
