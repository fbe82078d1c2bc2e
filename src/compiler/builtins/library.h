/* The built-in library: spir64 bitcode inside baton-cc, in shards that are loaded on demand. */
#pragma once

#include "util/buffer.h"

#include <llvm-c/Types.h>

/* Whether the library defines a function of this mangled name. */
bool bt_library_defines(const char *name);

/* The mangled name of an overload of `name` that has this type, or NULL. Of several, it is the one
 * whose parameters are mangled most like `signature`. */
const char *bt_find_overload(const char *name, LLVMTypeRef type, const char *signature);

/* Defines, with internal linkage, every built-in that `module` declares and all that those call.
 * Afterwards only LLVM intrinsics, __bt_* primitives, __translate_sampler_initializer and printf
 * are left undefined. On failure, `log` says why. */
bool bt_link_builtins(LLVMModuleRef module, struct bt_buffer *log);
