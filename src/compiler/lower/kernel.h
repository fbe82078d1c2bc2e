/* A kernel on its way through a target's pipeline. What passes keep here also goes in state.c. */
#pragma once

#include "abi/description.h"
#include "abi/kernel.h"
#include "compiler/builtins/item.h"
#include "compiler/ir/machine.h"
#include "compiler/ir/primitives.h"
#include "compiler/lower/job.h"

#define BT_ITEM_FUNCTION "bt.item"

/* The item function runs one work-item. Its parameters are each enum bt_item as a 64-bit integer,
 * then these pointers, then the kernel's arguments, then the addresses of its local variables. */
enum bt_parameter {
    BT_PARAM_LAUNCH = BT_ITEM_COUNT,
    BT_PARAM_STOP,
    BT_PARAM_PROGRAM_DATA,
    BT_PARAM_LOCALS,  /* the start of the local variables, in their address space */
    BT_PARAM_PRIVATE, /* private arrays, where they are not on the stack */
    BT_PARAM_TARGET, /* the first of three that are the target's to use; memory that this one points
                        to is apart from all other */
    BT_PARAM_ARGS = BT_PARAM_TARGET + 3,
};

/* A variable with a place in some block of memory. */
struct bt_placed {
    LLVMValueRef variable; /* NULL once its uses have been replaced */
    uint64_t offset, size;
};

struct bt_kernel {
    const char *name;
    LLVMModuleRef module;
    LLVMBuilderRef b;
    const struct bt_machine *machine;
    const struct bt_variant *variant;
    struct bt_list *remarks; /* may be NULL */
    struct bt_buffer *log;
    bool has_failed; /* and the log says why */

    LLVMValueRef source;         /* the kernel as written; NULL once it has an item function */
    LLVMMetadataRef debug_scope; /* its own, with -g, for the function that takes its place */
    struct bt_map debug_scopes;  /* likewise, of subroutines */
    LLVMValueRef item;

    unsigned arg_count;        /* in checked mode, with the words of a struct bt_check_args */
    LLVMTypeRef *copied_types; /* for each argument: its type if it is a struct by value, or NULL */
    enum bt_arg_kind *opaque_kinds; /* for each argument: BT_ARG_IMAGE, BT_ARG_SAMPLER or 0 */
    uint64_t *arg_offsets;          /* in the block of arguments */
    bool *is_unaliased;             /* for each argument: no other one points to the same memory */
    const char **names;             /* of each argument, then each local variable; or NULL */
    struct bt_list locals, program_variables; /* struct bt_placed */
    uint64_t local_bytes;                     /* of a group's variables */

    uint32_t local_size[3];           /* as enqueued; zeros if not known */
    bool has_full_groups;             /* all are of that size */
    unsigned required_sub_group_size; /* or 0 */
    bool relaxes_math, flushes_denormals, is_unoptimised;
    bool has_barriers, has_sub_groups, tests_address_spaces, recurses;
    bool has_small_buffers; /* no 32-bit index into a buffer can wrap */
    unsigned local_granule; /* bytes that a cell of the shadow stands for; 0 without one */

    /* What the target's own passes keep. */
    struct bt_cpu_kernel *cpu;
    struct bt_gpu_kernel *gpu;
};

struct bt_kernel bt_kernel_begin(LLVMModuleRef program, const struct bt_generate_job *job,
                                 const struct bt_machine *machine, struct bt_buffer *log);

/* Appends its remarks to `remarks`, which may be NULL, and empties the arena. */
void bt_kernel_end(struct bt_kernel *k, struct bt_buffer *remarks);

static inline LLVMValueRef bt_param(const struct bt_kernel *k, unsigned index)
{
    return LLVMGetParam(k->item, index);
}

static inline bool bt_is_checked(const struct bt_kernel *k)
{
    return k->variant->flags & BT_VARIANT_CHECK_BOUNDS;
}

static inline bool bt_is_unchecked(const struct bt_kernel *k)
{
    return !bt_is_checked(k);
}

static inline unsigned bt_sub_group_size(const struct bt_kernel *k)
{
    return k->required_sub_group_size ? k->required_sub_group_size : k->machine->sub_group_size;
}

/* Reserves `size` bytes at the end of a block of `*used` bytes, and returns their offset. */
static inline uint64_t bt_reserve(uint64_t *used, uint64_t size, uint64_t alignment)
{
    *used = bt_round_up(*used, alignment) + size;
    return *used - size;
}

/* Adds a function that is never inlined, and leaves the builder in its entry block. */
LLVMValueRef bt_begin_function(const struct bt_kernel *k, LLVMTypeRef type);

/* For a profiler to show. */
void bt_name_function(LLVMValueRef function, struct bt_span name);
void bt_name_after_kernel(const struct bt_kernel *k, LLVMValueRef function);

/* Adds a line to the remarks, if someone asked for them. It starts with the line of `inst`. */
void bt_remark_at(const struct bt_kernel *k, LLVMValueRef inst, const char *format, ...)
    BT_PRINTF(3);
#define bt_remark(k, ...) bt_remark_at(k, NULL, __VA_ARGS__)

/* Images, samplers and events are passed as pointers. Until bt_lower_primitives(), a call converts
 * between the two. Any other value is left as it is. */
LLVMTypeRef bt_passed_type(const struct bt_kernel *k, LLVMTypeRef type);
LLVMValueRef bt_cast_opaque(const struct bt_kernel *k, LLVMValueRef value, LLVMTypeRef type);
