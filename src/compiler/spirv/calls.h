#pragma once

#include <llvm-c/Types.h>

/* SPIR-V's instructions take more types than OpenCL C's functions do, and may not say what a
 * pointer points to. So the translator names overloads that do not exist. This makes their calls
 * out of those that do, and leaves the rest for the build to report. */
void bt_resolve_calls(LLVMModuleRef module);
