/* The code with which a thread learns that its launch has been stopped, or tells the host that it
 * is over. Each function builds some at the builder's place. docs/internals/gpu.md has the whole
 * protocol.
 *
 * A thread that leaves first writes its ticket to the first word of shared memory. No other launch
 * has that ticket, so the word needs no clearing. */
#pragma once

#include "compiler/ptx/gpu_kernel.h"

struct bt_signal_operands {
    LLVMValueRef ticket, signals;
};

/* These read the signals through the multiprocessor's cache, which is cheap and may be stale. The
 * first only returns a bit. */
LLVMValueRef bt_seems_halted(struct bt_kernel *k, struct bt_signal_operands operands);
void bt_glance_at_signals(struct bt_kernel *k, struct bt_signal_operands operands);

/* Reads them afresh. Now and then, one thread of the GPU also reads the mailbox for them. */
void bt_look_at_signals(struct bt_kernel *k, struct bt_signal_operands operands);

/* Leaves if another thread of the block has. */
void bt_follow_block(struct bt_kernel *k, struct bt_signal_operands operands);

/* Stops the launch, and tells the host that it has failed. */
void bt_stop_failed(struct bt_kernel *k, struct bt_signal_operands operands);

/* For each thread of a launch that reports, before and after all its work.
 * The driver's events would take several microseconds to say the same. */
void bt_signal_start(struct bt_kernel *k, struct bt_signal_operands operands);
void bt_signal_end(struct bt_kernel *k, struct bt_signal_operands operands);
