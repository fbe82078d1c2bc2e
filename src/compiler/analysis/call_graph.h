/* What a kernel does, through everything that it calls. */
#pragma once

#include "abi/description.h"

#include <llvm-c/Types.h>

struct bt_call_graph;

/* It lives in the arena. */
struct bt_call_graph *bt_call_graph_new(LLVMModuleRef program);

/* Adds to the traits and sets the memory sizes in `info`. Fails, saying why in `log`, if the kernel
 * uses a function or variable that is defined nowhere, or a barrier that cannot be inlined. */
bool bt_survey_kernel(struct bt_call_graph *graph, LLVMValueRef kernel, struct bt_kernel_info *info,
                      struct bt_buffer *log);
