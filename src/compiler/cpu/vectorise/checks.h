/* The vector form of a check: see check/marker.h.
 *
 *   before:  check(%offset < %limit, ...)
 *   after:   if (!(%offset.first < %limit - span))        where the offsets have a stride
 *                if (any(mask & ~(%offsets < %limit)))
 *                    check(false, ...what the first such lane has...)
 */
#pragma once

#include "compiler/cpu/vectorise/emitter/values.h"

void bt_widen_check(struct bt_widener *w, LLVMValueRef check);
