/* The baton-cc processes that work for this one. */
#pragma once

#include "util/buffer.h"
#include "util/hash.h"

#include <CL/cl.h>

/* Changes whenever baton-cc does. */
struct bt_hash bt_compiler_identity(void);

/* Has a process answer `request`, and waits for that; there are at most `limit` at a time. A crash
 * or a missing compiler is CL_BUILD_PROGRAM_FAILURE. After any error, `log` says what happened. */
cl_int bt_exchange(struct bt_span request, unsigned limit, struct bt_buffer *response,
                   struct bt_buffer *log);
