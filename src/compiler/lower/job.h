/* What a target is asked to make of one kernel of a linked program. */
#pragma once

#include "abi/kernel.h"
#include "util/buffer.h"

enum bt_output { BT_OUTPUT_OBJECT, BT_OUTPUT_ASSEMBLY, BT_OUTPUT_IR };

struct bt_generate_job {
    const char *kernel;
    const struct bt_variant *variant;
    const char *cpu; /* LLVM's name for the model, such as "x86-64-v3"; NULL for this machine's */
    enum bt_output output;
    struct bt_buffer *remarks; /* optional: receives what the vectoriser decided, and why */

    /* If set, the module is the input of this pass, and the output is the IR after it. */
    const char *only_pass;
};
