/* Clang's front end, which has no C interface of its own. */
#pragma once

#include "abi/protocol.h"

#include <llvm-c/Types.h>

/* Where Clang finds its own header. Nothing of this name is read from disk. */
#define BT_CLANG_INCLUDE_DIRECTORY "/<baton>"

struct bt_clang_job {
    const char *const *arguments; /* those of clang -cc1 */
    size_t argument_count;
    const struct bt_input *files; /* as if on disk, and found before what is */
    size_t file_count;
    bool will_be_linked; /* with other sources */
    struct bt_buffer *log, *dependencies;
};

/* Returns NULL after an error. */
LLVMModuleRef bt_run_clang(LLVMContextRef context, const struct bt_clang_job *job);
