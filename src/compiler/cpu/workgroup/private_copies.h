/* The entry point's part in atomic privatisation: see cpu/prepare/privatise_atomics.c. */
#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"

/* These build within `entry`, which has the parameters of bt_kernel_fn. */
void bt_clear_private_counters(struct bt_kernel *k, LLVMValueRef entry);
void bt_flush_private_counters(struct bt_kernel *k, LLVMValueRef entry);
