/* A kernel on its way through the pipeline, and the passes that generate.c runs on it. Each pass is
 * described at the top of its own file. */
#pragma once

#include "abi/kernel.h"
#include "compiler/builtins/item.h"
#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* The item function runs one work-item. Its parameters are each enum bt_item as a 64-bit integer,
 * then these pointers, then the kernel's arguments, then the addresses of its local variables. */
enum bt_parameter {
    BT_PARAM_LAUNCH = BT_ITEM_COUNT,
    BT_PARAM_STOP,
    BT_PARAM_PROGRAM_DATA,
    BT_PARAM_LOCALS,    /* the start of the local variables, in their address space */
    BT_PARAM_PRIVATE,   /* the vector's private arrays, where they are not on the stack */
    BT_PARAM_SAVED,     /* the vector's values that live across a barrier */
    BT_PARAM_GROUP_IN,  /* those that the whole group shares, as the last region left them */
    BT_PARAM_GROUP_OUT, /* and as this one leaves them */
    BT_PARAM_ARGS,
};

/* The group's shared values start with two 32-bit words: the number of the next region, and whether
 * some vector has yielded. */
enum { BT_UNFINISHED_OFFSET = 4, BT_SHARED_HEADER_BYTES = 8 };

/* The code between barriers, as a function like the item function. Region 0 starts the kernel, and
 * region n follows its nth barrier. */
struct bt_region {
    LLVMValueRef function;
    unsigned number;
    struct bt_list successors; /* regions */
    bool may_end;              /* the kernel */
    bool yields;
};

/* A variable with a place in some block of memory. */
struct bt_placed {
    LLVMValueRef variable;
    uint64_t offset;
};

struct bt_kernel {
    const char *name;
    LLVMModuleRef module;
    LLVMBuilderRef b;
    const struct bt_subtarget *target;
    const struct bt_variant *variant;
    struct bt_list *remarks; /* may be NULL */

    LLVMValueRef source;         /* the kernel as written; gone once it is inlined */
    LLVMMetadataRef debug_scope; /* its own, with -g, for the function that takes its place */
    struct bt_map debug_scopes;  /* likewise, of subroutines */
    LLVMValueRef item;
    struct bt_list regions;

    unsigned arg_count;
    LLVMTypeRef *copied_types; /* for each argument: its type if it is a struct by value, or NULL */
    uint64_t *arg_offsets;     /* in the block of arguments */
    bool *is_unaliased;        /* for each argument: no other one points to the same memory */
    const char **names;        /* of each argument, then each local variable; or NULL */
    struct bt_list locals, program_variables; /* struct bt_placed */
    struct bt_list private_copies;            /* see privatise_atomics.c */

    uint32_t local_size[3];           /* as enqueued; zeros if not known */
    bool has_full_groups;             /* all are of that size */
    unsigned required_sub_group_size; /* or 0 */
    bool relaxes_math, flushes_denormals, is_unoptimised;
    bool has_barriers, has_sub_groups, tests_address_spaces, recurses;
    bool has_small_buffers; /* see struct bt_shape_options */

    bool interrupts_vectors; /* at barriers or yields, so that each needs memory of its own */

    unsigned lanes, axis; /* the dimension along which they lie: x or y */
    bool prefers_columns;
    bool is_aos;    /* its own vectors: see cpu/vectorise/aos.h */
    bool is_linear; /* a vector is consecutive linear ids, and may span rows */

    uint64_t local_bytes;                /* of a group's variables */
    uint64_t private_bytes, saved_bytes; /* of a vector */
    uint64_t shared_bytes;               /* behind BT_PARAM_GROUP_IN */
};

static inline LLVMValueRef bt_param(const struct bt_kernel *k, unsigned index)
{
    return LLVMGetParam(k->item, index);
}

static inline unsigned bt_sub_group_size(const struct bt_kernel *k)
{
    return k->required_sub_group_size ? k->required_sub_group_size : BT_SUB_GROUP_SIZE;
}

/* How many work-items there are for vectors to cover in one go; 0 if not known. */
static inline uint32_t bt_row_length(const struct bt_kernel *k)
{
    return k->local_size[k->axis] * (k->is_linear ? k->local_size[1] * k->local_size[2] : 1);
}

/* Reserves `size` bytes at the end of a block of `*used` bytes, and returns their offset. */
static inline uint64_t bt_reserve(uint64_t *used, uint64_t size, uint64_t alignment)
{
    *used = bt_round_up(*used, alignment) + size;
    return *used - size;
}

static inline uint64_t bt_private_size(const struct bt_kernel *k)
{
    return bt_round_up(k->private_bytes, BT_MAX_ALIGNMENT);
}

/* Of a vector's part of scratch memory: its private arrays, then its saved values. */
static inline uint64_t bt_context_size(const struct bt_kernel *k)
{
    uint64_t alignment = k->private_bytes ? BT_MAX_ALIGNMENT : k->lanes > 1 ? BT_CACHE_LINE : 8;
    return bt_round_up(bt_private_size(k) + k->saved_bytes, alignment);
}

/* Adds a function that is never inlined, and leaves the builder in its entry block. */
LLVMValueRef bt_begin_function(const struct bt_kernel *k, LLVMTypeRef type);

/* For a profiler to show. */
void bt_name_function(LLVMValueRef function, struct bt_span name);
void bt_name_after_kernel(const struct bt_kernel *k, LLVMValueRef function);

/* Adds a line to the remarks, if someone asked for them. */
void bt_remark(const struct bt_kernel *k, const char *format, ...) BT_PRINTF(2);
void bt_write_remarks(const struct bt_kernel *k, struct bt_buffer *text);

/* Images, samplers and events are passed as pointers. Until bt_lower_primitives(), a call converts
 * between the two. Any other value is left as it is. */
LLVMTypeRef bt_passed_type(const struct bt_kernel *k, LLVMTypeRef type);
LLVMValueRef bt_cast_opaque(const struct bt_kernel *k, LLVMValueRef value, LLVMTypeRef type);

/* Of the item function or a region, between the lanes of a vector or across the whole group. Of a
 * subroutine, they are only a guess. */
struct bt_shapes *bt_item_shapes(const struct bt_kernel *k, LLVMValueRef function,
                                 bool across_group);

/* ---- To one scalar function ---- */

/* Returns the size of the block. */
uint64_t bt_place_program_variables(LLVMModuleRef module, struct bt_list *placed);
LLVMValueRef bt_make_initialiser(struct bt_kernel *k);
void bt_make_item_function(struct bt_kernel *k);
void bt_retarget(struct bt_kernel *k);
void bt_make_division_safe(struct bt_kernel *k);
void bt_plan_inlining(struct bt_kernel *k);
void bt_lower_primitives(struct bt_kernel *k);
void bt_annotate_aliasing(struct bt_kernel *k, LLVMValueRef function);
void bt_unroll_private_loops(LLVMValueRef function);
void bt_privatise_atomics(struct bt_kernel *k);

/* ---- To regions of vectors ---- */

struct bt_list bt_find_spin_loops(const struct bt_flow *flow);
unsigned bt_max_lanes_for_streams(const struct bt_shapes *shapes);
void bt_choose_lanes(struct bt_kernel *k);

/* Runs the next five, as far as the choice of lanes calls for them. */
void bt_prepare_for_lanes(struct bt_kernel *k);
void bt_linearise_ids(struct bt_kernel *k);
void bt_expand_copies(struct bt_kernel *k, LLVMValueRef function);
void bt_blend_small_arrays(struct bt_kernel *k, LLVMValueRef function);
void bt_unroll_rows(struct bt_kernel *k);
void bt_place_private_memory(struct bt_kernel *k, struct bt_list functions);

void bt_bound_regions(struct bt_kernel *k);
void bt_split_at_barriers(struct bt_kernel *k);
bool bt_mark_yields(struct bt_kernel *k);
void bt_cut_at_yields(struct bt_kernel *k, struct bt_region *region);
void bt_merge_accesses(struct bt_kernel *k, LLVMValueRef function, const struct bt_shapes *shapes);
void bt_explain_region(const struct bt_kernel *k, LLVMValueRef function,
                       const struct bt_shapes *shapes);

/* ---- To the entry point ---- */

void bt_lower_scalar_calls(struct bt_kernel *k);
void bt_lower_printf(struct bt_kernel *k, LLVMValueRef call);

/* Returns the function that holds the loops, whose parameters start as those of bt_kernel_fn. */
LLVMValueRef bt_make_group_loop(struct bt_kernel *k);
LLVMTypeRef bt_entry_type(const struct bt_kernel *k, LLVMTypeRef result, bool takes_finished);
void bt_export_entry(struct bt_kernel *k, LLVMValueRef loops);

/* These build within a function that has the parameters of bt_kernel_fn. */
LLVMValueRef bt_start_of_locals(const struct bt_kernel *k, LLVMValueRef entry);
void bt_clear_private_counters(struct bt_kernel *k, LLVMValueRef entry);
void bt_flush_private_counters(struct bt_kernel *k, LLVMValueRef entry);

/* For the function at whose start the builder stands, once it has been optimised. */
void bt_request_polls(struct bt_kernel *k, LLVMValueRef stop);
void bt_insert_polls(struct bt_kernel *k);
void bt_extend_masks(struct bt_kernel *k);
void bt_freeze_dividends(struct bt_kernel *k);
void bt_drop_alignment(struct bt_kernel *k);

enum bt_entry_parameter {
    BT_ENTRY_ARGS,
    BT_ENTRY_LAUNCH,
    BT_ENTRY_FIRST,
    BT_ENTRY_COUNT,
    BT_ENTRY_SCRATCH,
    BT_ENTRY_STOP,
    BT_ENTRY_FINISHED, /* the loops' own: where they count the groups that are done */
};
