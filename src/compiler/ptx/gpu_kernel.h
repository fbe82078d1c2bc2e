/* What the GPU's passes know of a kernel, and what they all build. */
#pragma once

#include "abi/gpu.h"
#include "compiler/jam/jam.h"
#include "compiler/lower/kernel.h"

struct bt_gpu_kernel {
    LLVMValueRef items; /* optional: all of a thread's work-items at once, as jam.h makes it */
    unsigned *axes;     /* with it, for each parameter of the item function */
    LLVMValueRef entry;
    bool has_locks; /* or anything else that work-items wait for in a loop */
    struct bt_gpu_code code;
};

/* The item function's pointers to the launch and to the stop flag hold these instead. */
enum { BT_PARAM_TICKET = BT_PARAM_LAUNCH, BT_PARAM_SIGNALS = BT_PARAM_STOP };

#define BT_GPU_BARRIER "llvm.nvvm.barrier.cta.sync.aligned.all"

/* For each of the item function's, as jam.h wants them. */
unsigned *bt_axes_of_parameters(const struct bt_kernel *k);

/* The start of a block's shared memory. */
LLVMValueRef bt_shared_memory(const struct bt_kernel *k);

/* A special register of 32 bits, such as "laneid"; or "tid" with a dimension. */
LLVMValueRef bt_read_register(LLVMBuilderRef b, const char *name);
LLVMValueRef bt_read_register_along(LLVMBuilderRef b, const char *name, unsigned dimension);

/* An address in the current function's frame, as an integer. */
LLVMValueRef bt_frame_address(LLVMBuilderRef b);

/* PTX that has effects, and no result. */
void bt_build_assembly(LLVMBuilderRef b, const char *text, const char *constraints,
                       LLVMValueRef *args, size_t count);

/* PTX that has a result, and no effects. */
LLVMValueRef bt_compute_in_assembly(LLVMBuilderRef b, LLVMTypeRef result, const char *text,
                                    const char *constraints, LLVMValueRef *args, size_t count);
