/* From SPIR-V to the portable bitcode of a program binary, like that of the other front end. */
#pragma once

#include "abi/protocol.h"
#include "util/options.h"

#include <llvm-c/Types.h>

/* For a request to compile or to build, whose `options` have been parsed. NULL after an error. */
LLVMModuleRef bt_compile_spirv(LLVMContextRef context, const struct bt_request *request,
                               const struct bt_options *options, struct bt_buffer *log);

/* Appends an array of struct bt_spec_constant. */
bool bt_list_spec_constants(struct bt_span module, struct bt_buffer *constants,
                            struct bt_buffer *log);
