/* How many vector registers a function needs. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* Some are always needed for constants and copies. */
static inline double bt_usable_registers(const struct bt_subtarget *target)
{
    return target->vector_registers * 7.0 / 8;
}

/* How many vector registers `lanes` of a value of this type fill. */
double bt_registers_for(const struct bt_subtarget *target, LLVMValueRef inst, LLVMTypeRef type,
                        unsigned lanes);

/* The most that are in use at once in each block, by node id. */
double *bt_register_pressure(const struct bt_subtarget *target, const struct bt_shapes *shapes);
