/* One x86-64 processor, and what it is good at. The costs and choices that follow from these facts
 * are spread over the rest of cpu/. */
#pragma once

#include "compiler/ir/machine.h"
#include "util/buffer.h"

struct bt_subtarget {
    struct bt_machine machine;
    unsigned vector_bytes, vector_registers;
    unsigned min_masked_bytes;  /* the smallest element that loads and stores under a mask */
    unsigned permuted_bytes[9]; /* of a register of bt_x86_permute(), by element size; or 0 */
    bool has_mask_registers;
    bool has_half_conversions, has_half_arithmetic;
    bool has_gather, has_scatter;
    bool gather_is_fast, scatter_is_fast; /* no slower than going lane by lane */
    bool gather_is_very_fast; /* even for strided addresses, or for a part of each word */
};

/* `cpu` is an LLVM processor name, or NULL for this machine's. */
bool bt_subtarget_open(struct bt_subtarget *target, const char *cpu, struct bt_buffer *log);
void bt_subtarget_close(struct bt_subtarget *target);

/* Whether the processor `host` runs code for `cpu`. If not, `log` says so. */
bool bt_host_can_run(const char *host, const char *cpu, struct bt_buffer *log);
