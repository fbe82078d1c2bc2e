/* What the CPU's passes have decided about a kernel. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"
#include "compiler/lower/state.h"

enum { BT_MIN_LANES = 4, BT_MAX_LANES = 64 };

/* The item function's parameters that are the target's. */
enum {
    BT_PARAM_SAVED = BT_PARAM_TARGET, /* the vector's values that live across a barrier */
    BT_PARAM_GROUP_IN,  /* those that the whole group shares, as the last region left them */
    BT_PARAM_GROUP_OUT, /* and as this one leaves them */
};

/* The group's shared values start with two 32-bit words: the number of the next region, and whether
 * some vector has yielded. */
enum { BT_UNFINISHED_OFFSET = 4, BT_SHARED_HEADER_BYTES = 8 };

/* As in struct bt_cpu_kernel. */
struct bt_layout {
    unsigned lanes, axis;
    bool is_aos;
};

/* The code between barriers, as a function like the item function. Region 0 starts the kernel, and
 * region n follows its nth barrier. */
struct bt_region {
    LLVMValueRef function;
    unsigned number;
    struct bt_list successors; /* regions */
    bool may_end;              /* the kernel */
    bool yields;
    struct bt_layout layout; /* without lanes, it has the kernel's */
};

/* A worker's copy of the start of a buffer: see prepare/privatise_atomics.c. */
enum { BT_PRIVATISED_BYTES = 16 << 10 };
struct bt_private_copy {
    LLVMTypeRef counter;
    uint64_t argument, offset; /* in the block of arguments, and among the local variables */
};

struct bt_cpu_kernel {
    const struct bt_subtarget *target;

    /* The item function becomes regions, and those become the function that loops over groups. */
    struct bt_list regions;
    LLVMValueRef loops;

    unsigned lanes, axis; /* the dimension along which they lie: x or y */
    unsigned rows;        /* along the other one, that the item function runs */
    bool prefers_columns;
    bool is_aos;             /* the layout of its own vectors: see aos.h */
    bool is_linear;          /* a vector is consecutive linear ids, and may span rows */
    bool interrupts_vectors; /* at barriers or yields, so that each needs memory of its own */

    struct bt_list private_copies;
    uint64_t private_bytes, saved_bytes; /* of a vector */
    uint64_t shared_bytes;               /* behind BT_PARAM_GROUP_IN */
};

/* How many work-items there are for vectors to cover in one go; 0 if not known. */
static inline uint32_t bt_row_length(const struct bt_kernel *k)
{
    return k->local_size[k->cpu->axis] *
           (k->cpu->is_linear ? k->local_size[1] * k->local_size[2] : 1);
}

/* -baton-vector takes it for granted, so that tests need no large buffers. */
static inline bool bt_may_miss_cache(const struct bt_kernel *k)
{
    return !(k->variant->flags & BT_VARIANT_CACHED_BUFFERS) ||
           k->variant->flags & BT_VARIANT_VECTOR;
}

static inline uint64_t bt_private_size(const struct bt_kernel *k)
{
    return bt_round_up(k->cpu->private_bytes, BT_MAX_ALIGNMENT);
}

/* Of a vector's part of scratch memory: its private arrays, then its saved values. */
static inline uint64_t bt_context_size(const struct bt_kernel *k)
{
    uint64_t alignment = k->cpu->private_bytes ? BT_MAX_ALIGNMENT
                         : k->cpu->lanes > 1   ? BT_CACHE_LINE
                                               : 8;
    return bt_round_up(bt_private_size(k) + k->cpu->saved_bytes, alignment);
}

/* Of the item function or a region, between the lanes of a vector or across the whole group. Of a
 * subroutine, they are only a guess. */
struct bt_shapes *bt_item_shapes(const struct bt_kernel *k, LLVMValueRef function,
                                 bool across_group);

/* A copy whose decisions can change without changing those of `k`. The IR is shared. */
struct bt_kernel bt_trial_copy(const struct bt_kernel *k);

/* Such a copy with the region's layout. */
struct bt_kernel bt_as_in_region(const struct bt_kernel *k, const struct bt_region *region);

/* For lower/state.h. */
void bt_transfer_cpu_state(struct bt_state *state, struct bt_kernel *k);
