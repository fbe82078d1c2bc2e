/* From OpenCL C to the portable bitcode of a program binary: spir64, and not yet optimised. */
#pragma once

#include "abi/protocol.h"
#include "util/options.h"

#include <llvm-c/Types.h>

/* For a request to compile or to build, whose `options` have been parsed. NULL after an error. */
LLVMModuleRef bt_compile_source(LLVMContextRef context, const struct bt_request *request,
                                const struct bt_options *options, struct bt_buffer *log,
                                struct bt_buffer *dependencies);

/* Records in every function of `module` those options that matter after the front end. */
void bt_record_options(LLVMModuleRef module, const struct bt_options *options);

/* The last step of any front end, which includes that. */
void bt_finish_module(LLVMModuleRef module, const struct bt_options *options,
                      struct bt_buffer *log);
