/* The last passes, which suit the IR to x86 and to LLVM's back end for it. Each is described at
 * the top of its own file. */
#pragma once

#include "compiler/lower/kernel.h"

void bt_extend_masks(struct bt_kernel *k);
void bt_freeze_dividends(struct bt_kernel *k);
void bt_drop_alignment(struct bt_kernel *k);
