/* The code generator of each kind of target. */
#pragma once

#include "abi/protocol.h"
#include "compiler/lower/pass.h"

struct bt_code_generator {
    const struct bt_pass *passes;

    /* Changes `program`. On failure, `log` says why. */
    bool (*generate)(LLVMModuleRef program, const struct bt_generate_job *job,
                     struct bt_buffer *output, struct bt_buffer *log);

    /* Optional. Whether code for the processor that a request names runs on the client's. Likewise.
     */
    bool (*host_can_run)(const char *host, const char *cpu, struct bt_buffer *log);
};

/* NULL, with an error in `log`, if there is no such target. */
const struct bt_code_generator *bt_find_code_generator(enum bt_target_kind target,
                                                       struct bt_buffer *log);
