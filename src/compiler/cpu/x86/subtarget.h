/* One x86-64 processor, and what it is good at. The costs and choices that follow from these facts
 * are spread over the rest of cpu/. */
#pragma once

#include "compiler/ir/ir.h"
#include "util/buffer.h"

#include <llvm-c/TargetMachine.h>

struct bt_subtarget {
    LLVMTargetMachineRef machine;
    unsigned vector_bytes, vector_registers;
    unsigned min_masked_bytes;  /* the smallest element that loads and stores under a mask */
    unsigned permuted_bytes[9]; /* of a register of bt_x86_permute(), by element size; or 0 */
    bool has_fma, has_mask_registers;
    bool has_gather, has_scatter;
    bool gather_is_fast, scatter_is_fast; /* no slower than going lane by lane */
    bool gather_is_very_fast; /* even for strided addresses, or for a part of each word */
};

/* `cpu` is an LLVM processor name, or NULL for this machine's. */
bool bt_subtarget_open(struct bt_subtarget *target, const char *cpu, struct bt_buffer *log);
void bt_subtarget_close(struct bt_subtarget *target);

/* Gives a module the target's triple and data layout, and a function the options for its code. */
void bt_configure_module(const struct bt_subtarget *target, LLVMModuleRef module);
void bt_configure_function(const struct bt_subtarget *target, LLVMValueRef function);

/* Runs LLVM's passes, named as for `opt`, on a module or on one function. */
void bt_run_passes(const struct bt_subtarget *target, LLVMModuleRef module, const char *passes);
void bt_run_function_passes(const struct bt_subtarget *target, LLVMValueRef function,
                            const char *passes);

/* Whether `inst` calls the primitive that estimates 1/x, or 1/sqrt(x). */
bool bt_is_estimate(LLVMValueRef inst);

/* The processor's answer to that call, for a float or a vector of them. */
LLVMValueRef bt_x86_estimate(const struct bt_subtarget *target, LLVMBuilderRef b, LLVMValueRef call,
                             LLVMValueRef x);

/* The elements of a table of integers, in up to four registers, that `indices` name. */
LLVMValueRef bt_x86_permute(LLVMBuilderRef b, const LLVMValueRef *table, unsigned count,
                            LLVMValueRef indices);
