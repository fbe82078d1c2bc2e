#pragma once

#include "compiler/cpu/analysis/cpu_kernel.h"
#include "compiler/cpu/vectorise/callees.h"

/* Gives lanes to the rounds of inner loops of a scalar region, where that pays. */
void bt_vectorise_rounds(struct bt_kernel *k, struct bt_region *region, struct bt_callees *callees);
