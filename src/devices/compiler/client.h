/* Asking the compiler: from the cache if the answer is there, and otherwise from baton-cc. */
#pragma once

#include "abi/protocol.h"
#include "devices/device.h"

struct bt_answer {
    struct bt_response response; /* points into `storage` */
    struct bt_buffer storage;
    struct bt_buffer path; /* of a file that starts with the output; may be empty */
    bool was_cached;
};

/* Blocks. Whatever the compiler refuses, or dies of, is CL_BUILD_PROGRAM_FAILURE. Its diagnostics
 * are appended to `log`. The caller frees `answer` after a failure too. `is_abandoned` is as for
 * bt_exchange(). */
cl_int bt_ask_compiler(const struct bt_device *device, const struct bt_request *request,
                       const atomic_bool *is_abandoned, struct bt_answer *answer,
                       struct bt_buffer *log);

void bt_answer_free(struct bt_answer *answer);
