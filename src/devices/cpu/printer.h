/* Where a kernel's printf goes: to standard output, in whole calls, by the end of each chunk. */
#pragma once

#include "abi/kernel.h"
#include "util/buffer.h"

#include <stdatomic.h>

enum { BT_PRINTF_BUFFER_SIZE = 4 << 20 }; /* for one launch */

/* One thread's, for one chunk. */
struct bt_printer {
    struct bt_launch launch; /* to be handed to the kernel, whose printf finds the rest from it */
    atomic_uint *printed;    /* by all chunks of the command */
    struct bt_buffer text;   /* not yet written */
};

void bt_printer_start(struct bt_printer *printer, const struct bt_launch *launch,
                      atomic_uint *printed);
void bt_printer_finish(struct bt_printer *printer);
