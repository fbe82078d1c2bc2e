/* What the library needs to know of an executable program. The compiler derives it from bitcode. */
#pragma once

#include "util/buffer.h"

enum bt_arg_kind {
    BT_ARG_VALUE,
    BT_ARG_GLOBAL,
    BT_ARG_CONSTANT,
    BT_ARG_LOCAL,
    BT_ARG_IMAGE,
    BT_ARG_SAMPLER,
};

struct bt_arg_info {
    const char *name, *type_name;
    const char *base_type_name; /* with no typedef */
    enum bt_arg_kind kind;
    uint32_t offset, size; /* in the block of arguments */
    uint32_t access;       /* a cl_kernel_arg_access_qualifier */
    uint32_t qualifiers;   /* a cl_kernel_arg_type_qualifier */
};

/* In checked mode: see struct bt_check_args. */
static inline bool bt_has_extent(const struct bt_arg_info *arg)
{
    return arg->kind != BT_ARG_VALUE && arg->kind != BT_ARG_SAMPLER;
}

enum bt_kernel_trait {
    BT_KERNEL_SEES_GROUP = 1 << 0,     /* it can tell how its range is divided into groups */
    BT_KERNEL_NON_UNIFORM = 1 << 1,    /* its language allows a short last group */
    BT_KERNEL_SHARES_MEMORY = 1 << 2,  /* it has local variables or arguments */
    BT_KERNEL_FINDS_POINTERS = 1 << 3, /* it may reach memory that no argument points to */
    BT_KERNEL_COMMUNICATES = 1 << 4,   /* it has atomics, volatile accesses, fences or printf */
    BT_KERNEL_LOOPS = 1 << 5,          /* so one work-item may take long */
};

struct bt_kernel_info {
    const char *name, *attributes;
    unsigned traits;
    uint64_t required_size[3];           /* all 0 without reqd_work_group_size */
    uint64_t required_sub_group_size;    /* or 0 */
    uint64_t local_bytes, private_bytes; /* its variables, as declared */
    uint32_t arg_bytes, arg_count;
    struct bt_arg_info *args;
};

/* If not, its range may be divided in any way. */
static inline bool bt_sees_groups(const struct bt_kernel_info *info)
{
    return info->traits & BT_KERNEL_SEES_GROUP || info->required_size[0];
}

struct bt_description {
    uint64_t data_bytes; /* of program-scope variables */
    uint32_t checks;     /* the BT_VARIANT_CHECK_* flags that it was compiled for */
    size_t kernel_count;
    struct bt_kernel_info *kernels;
};

void bt_write_description(struct bt_buffer *wire, const struct bt_description *description);

/* Strings point into `wire`. Fails if that is malformed or memory runs out. Either way, the caller
 * frees `description`. */
bool bt_read_description(struct bt_span wire, struct bt_description *description);

/* Frees the arrays, not the strings. */
void bt_description_free(struct bt_description *description);
