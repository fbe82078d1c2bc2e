/* Program-scope variables. */
#pragma once

#include "compiler/lower/kernel.h"

/* The size of struct bt_launch's `program_data`. */
uint64_t bt_program_data_size(LLVMModuleRef program);

/* A pass. It also finds `k->source`, which for BT_PROGRAM_INITIALISER it has to make. */
void bt_place_program_data(struct bt_kernel *k);
