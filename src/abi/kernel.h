/* The calling convention between the library and the code that baton-cc generates.
 *
 * It is private to one build of Baton: generated code is cached under the compiler's identity, and
 * program binaries hold bitcode from before any of this applies.
 */
#pragma once

#include "abi/check.h"
#include "abi/groups.h"
#include "abi/image.h"

#include <stdbool.h>
#include <stdint.h>

enum { BT_MAX_ALIGNMENT = 128 }; /* that of long16 */

/* ---- Arguments ----
 *
 * They lie in one block, in order, each at the next multiple of BT_ARG_ALIGNMENT; the block is
 * aligned to no more than that.
 *
 *   global or constant pointer   the address
 *   local pointer                uint64_t: an offset from the start of scratch memory
 *   image                        the address of a struct bt_image_view
 *   sampler                      uint64_t: the CLK_* bits of OpenCL C
 *   anything else                the value's bytes
 *
 * In checked mode, a struct bt_check_args follows.
 */
enum { BT_ARG_ALIGNMENT = 8 };

/* The most that a variable gets, in any address space. */
enum { BT_MAX_VARIABLE_ALIGNMENT = 4096 };

/* ---- printf ---- */

enum bt_print_kind { BT_PRINT_INTEGER, BT_PRINT_FLOAT, BT_PRINT_POINTER };

/* One argument as the kernel passed it, whatever the format says. */
struct bt_print_arg {
    uint8_t kind, element_size;
    uint16_t element_count;
    uint32_t offset; /* into the call's values */
};

struct bt_launch;
typedef int bt_print_fn(const struct bt_launch *launch, const char *format,
                        const struct bt_print_arg *args, uint32_t arg_count, const void *values);

/* ---- Running ---- */

/* Constant while a kernel runs. Unused dimensions have sizes of 1 and an offset of 0. The last
 * group of a dimension is short where local_size does not divide global_size. */
struct bt_launch {
    uint64_t global_size[3], global_offset[3], group_count[3];
    uint32_t local_size[3], work_dim;
    uint64_t local_arg_bytes; /* a multiple of BT_MAX_ALIGNMENT */
    void *program_data;       /* the program-scope variables */
    bt_print_fn *print;
    void (*overflow)(void);   /* for recursion that has gone too deep; it does not return */
    struct bt_checks *checks; /* for checked code */
};

/* Long loops read `word`. If it is positive they call `answer`, which may take any time and leaves
 * it 0 or more to go on. If it is negative they stop. `answer` keeps every register. */
struct bt_kernel_poll {
    int word;
    void (*answer)(struct bt_kernel_poll *poll);
};

/* Runs `count` work-groups from linear index `first` on (x varies fastest), and returns how many
 * it finished: fewer only if `stop`, a struct bt_kernel_poll, told it to.
 *
 * `scratch` belongs to the calling thread, is aligned to BT_MAX_ALIGNMENT, and has
 * bt_scratch_size() bytes. Large private arrays live there too, so the stack that is needed is
 * bounded by BT_KERNEL_STACK_SIZE. */
typedef uint64_t bt_kernel_fn(const void *args, const struct bt_launch *launch, uint64_t first,
                              uint64_t count, void *scratch, const void *stop);

enum {
    BT_KERNEL_STACK_SIZE = 8 << 20,
    BT_RECURSION_STACK_SIZE = 6 << 20, /* the part of that which recursion may fill */
    BT_MAX_CALL_DEPTH = 1 << 24,       /* even of tail calls, which fill none */
};

enum { BT_JAMMED_ROWS = 4 }; /* of work-items, that a loop may run side by side */

/* The one symbol that a kernel's shared object exports. */
#define BT_KERNEL_SYMBOL "bt_kernel"
struct bt_kernel_code {
    bt_kernel_fn *run;
    uint64_t group_bytes;     /* scratch for a work-group: its local variables, and more */
    uint64_t vector_bytes;    /* scratch for each vector of work-items in it */
    uint32_t lanes;           /* work-items in a vector; 1 on the scalar path */
    uint32_t axis;            /* along which they are consecutive: 0 for x, 1 for y */
    uint32_t prefers_columns; /* code for a group size that is long in y would be much faster */
    uint32_t flush_denormals;
    uint32_t is_shallow; /* it needs a few KiB of stack at most, and calls no library */
    uint32_t recurses;   /* so it may call `overflow` */
    uint32_t is_checked;
    uint32_t local_granule; /* bytes of local memory to a cell of its shadow; 0 without one */
    uint64_t local_bytes;   /* of its variables */
};

static inline uint64_t bt_scratch_size(const struct bt_kernel_code *code,
                                       const struct bt_launch *launch)
{
    const uint32_t *size = launch->local_size;
    uint64_t vectors_in_line = (size[code->axis] + code->lanes - 1) / code->lanes;
    return launch->local_arg_bytes + code->group_bytes +
           code->vector_bytes * vectors_in_line * size[1 - code->axis] * size[2];
}

/* Whether any thread at all can run the launch. */
static inline bool bt_is_light(const struct bt_kernel_code *code, const struct bt_launch *launch)
{
    return code->is_shallow && bt_scratch_size(code, launch) == 0;
}

/* What code is generated for, beyond the kernel itself. All zero asks for code that serves any
 * launch. It is followed by `arg_count` words, one for each argument: an image's format word, or
 * BT_KNOWN_SAMPLER with a sampler's bits, or 0 for nothing known. */
struct bt_variant {
    uint32_t local_size[3]; /* as enqueued */
    uint32_t flags;
    uint32_t arg_count;
    uint32_t args[];
};

enum {
    BT_VARIANT_SCALAR = 1 << 0,        /* one work-item at a time: the vectoriser's oracle */
    BT_VARIANT_DISJOINT = 1 << 1,      /* no pointer argument's memory overlaps another's */
    BT_VARIANT_SMALL_RANGE = 1 << 2,   /* every global id is below 2^31 */
    BT_VARIANT_NO_POLLS = 1 << 3,      /* to measure what cancellation costs */
    BT_VARIANT_SMALL_BUFFERS = 1 << 4, /* each buffer that it can reach is below the limit */
    BT_VARIANT_VECTOR = 1 << 5, /* vectorise wherever that is correct, even if it looks slower */
    BT_VARIANT_SHORT_GROUPS = 1 << 6, /* the last groups may be smaller than local_size */
    /* For a GPU and a kernel that cannot tell its groups: blocks have any shape, and may reach
     * past the range. */
    BT_VARIANT_UNGROUPED = 1 << 7,
    BT_VARIANT_OWN_BUFFERS =
        1 << 8, /* it reaches only copies that the runtime made: on a GPU, aligned ones */

    /* How many work-items a GPU's thread may run: up to 4 along x; and where that saves work, so
     * many in a tile. */
    BT_VARIANT_COARSE = 1 << 9,
    BT_VARIANT_TILES_OF_4 = 1 << 10,
    BT_VARIANT_TILES_OF_8 = 1 << 11,

    /* Checked mode. Each implies those before it; the first includes barriers and images. */
    BT_VARIANT_CHECK_BOUNDS = 1 << 12,
    BT_VARIANT_CHECK_LOCAL_RACES = 1 << 13,
    BT_VARIANT_CHECK_GLOBAL_RACES = 1 << 14,

    BT_VARIANT_CACHED_BUFFERS = 1 << 15, /* each is so small that prefetching would not pay */

    BT_VARIANT_NARROW = 1 << 16,   /* with BT_VARIANT_COARSE: along y instead */
    BT_VARIANT_OVERLAPS = 1 << 17, /* the GPU can set up a grid while the one before it runs */
};

enum { BT_KNOWN_SAMPLER = 1 << 16 };

enum { BT_SMALL_BUFFER_LIMIT = 1 << 30, BT_CACHED_BUFFER_LIMIT = 1 << 20 };

/* Generated like a kernel without arguments, and run once as one work-item before any other kernel
 * of a program that has program-scope variables. Its code must stay loaded as long as they live. */
#define BT_PROGRAM_INITIALISER "bt.initialise"
