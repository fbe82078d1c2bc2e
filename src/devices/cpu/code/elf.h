/* Loads a kernel's shared object into anonymous memory, for a host that cannot have it in any file:
 * even a memfd needs a descriptor, /proc, and room under RLIMIT_FSIZE. No debugger sees such code.
 */
#pragma once

#include "util/buffer.h"

/* `object` is sound, and has neither constructors nor thread-local variables. Returns the address
 * of the symbol `name`, which lies in `*mapping`, for munmap(); or NULL, and `log` says why. */
void *bt_load_elf(struct bt_span object, const char *name, struct bt_span *mapping,
                  struct bt_buffer *log);
