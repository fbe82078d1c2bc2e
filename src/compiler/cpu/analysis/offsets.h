/* How far apart the lanes' addresses can be, where they have no stride. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* Whether it is a load that may also read bytes which no work-item asked for. */
bool bt_may_read_more(LLVMValueRef inst);

/* Whether the lanes' addresses lie within 32 bits of one that they share. */
bool bt_has_short_offsets(const struct bt_shapes *shapes, LLVMValueRef inst);

/* The two reasons for that: the terms that vary are few and small; or the address is in a small
 * buffer, of which this returns a place that all lanes know, or NULL. */
bool bt_has_short_terms(const struct bt_shapes *shapes, LLVMValueRef inst);
LLVMValueRef bt_small_buffer_of(const struct bt_shapes *shapes, LLVMValueRef address);

enum { BT_MAX_TABLE_REGISTERS = 4 };

/* The one operand of a getelementptr that varies, if it counts elements of that size; or 0. */
unsigned bt_table_index(const struct bt_shapes *shapes, LLVMValueRef gep, unsigned bytes);

/* How many registers hold all that a load of so many bytes can reach; 0 without a small table. */
unsigned bt_table_registers(const struct bt_subtarget *target, const struct bt_shapes *shapes,
                            LLVMValueRef load, unsigned bytes);
