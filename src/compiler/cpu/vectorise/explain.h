/* Says, for those who ask why a kernel is slow, what its vector form does badly. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

void bt_explain_region(const struct bt_kernel *k, LLVMValueRef function,
                       const struct bt_shapes *shapes);
