/* The second half of the compiler: from one kernel of a linked program to machine code. */
#pragma once

#include "abi/kernel.h"
#include "util/buffer.h"

#include <llvm-c/Types.h>

enum bt_output { BT_OUTPUT_SHARED_OBJECT, BT_OUTPUT_ASSEMBLY, BT_OUTPUT_IR };

struct bt_generate_job {
    const char *kernel;
    const struct bt_variant *variant;
    const char *cpu; /* an LLVM processor name, such as "x86-64-v3"; NULL for this machine's */
    enum bt_output output;
    struct bt_buffer *remarks; /* optional: receives what the vectoriser decided, and why */
};

/* `program` is as the front end left it, and is consumed. On failure, `log` says why. */
bool bt_generate(LLVMModuleRef program, const struct bt_generate_job *job, struct bt_buffer *output,
                 struct bt_buffer *log);

/* The size of struct bt_launch's `program_data`. */
uint64_t bt_program_data_size(LLVMModuleRef program);
