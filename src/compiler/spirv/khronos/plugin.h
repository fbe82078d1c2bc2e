/* libbaton-spirv.so: what baton-cc needs of Khronos's libraries. It is loaded on first use, so
 * that builds from source do not wait for them. Modules are words in the host's byte order. */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

#include "abi/spirv.h"

#define BT_PLUGIN_API __attribute__((visibility("default")))

/* Whether the module is sound, and declares only what Baton has. If not, `log` says why. */
BT_PLUGIN_API bool bt_validate_spirv(struct bt_span module, struct bt_buffer *log);

/* These two need such a module. Most of the translator's errors are fatal ones of LLVM. */

/* `constants` is an array of struct bt_spec_constant, perhaps misaligned. Instructions become calls
 * of OpenCL C's built-ins where LLVM has none. Returns NULL after an error. */
BT_PLUGIN_API LLVMModuleRef bt_translate_spirv(LLVMContextRef context, struct bt_span module,
                                               struct bt_span constants, struct bt_buffer *log);

/* Appends such an array, without values. */
BT_PLUGIN_API bool bt_find_spec_constants(struct bt_span module, struct bt_buffer *constants);

LLVM_C_EXTERN_C_END
