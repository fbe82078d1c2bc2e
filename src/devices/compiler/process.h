/* The baton-cc processes that work for this one. */
#pragma once

#include "util/buffer.h"
#include "util/hash.h"

#include <CL/cl.h>
#include <stdatomic.h>

/* Changes whenever baton-cc does. */
struct bt_hash bt_compiler_identity(void);

/* Has a process answer `request`, and waits for that; there are at most `limit` at a time. A crash
 * or a missing compiler is CL_BUILD_PROGRAM_FAILURE. After any error, `log` says what happened.
 * Soon after another thread sets `*is_abandoned` (optional), the job is stopped, and fails. */
cl_int bt_exchange(struct bt_span request, unsigned limit, const atomic_bool *is_abandoned,
                   struct bt_buffer *response, struct bt_buffer *log);
