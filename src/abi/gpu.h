/* The calling convention between the library and the PTX that baton-cc generates. Like kernel.h,
 * it is private to one build. docs/internals/gpu.md explains tickets, gates and polls. */
#pragma once

#include "abi/kernel.h"

enum { BT_GPU_MAX_GROUP_SIZE = 1024, BT_WARP_SIZE = 32 };

/* ---- Stopping ---- */

enum { BT_GPU_TICKETS = 512 }; /* more than a stream has in flight */

/* In pinned host memory, one for each stream. Tickets rise along a stream. */
struct bt_gpu_mailbox {
    /* Written by the host. */
    _Atomic uint64_t stopped;   /* the launch with this ticket is to stop */
    _Atomic uint64_t withdrawn; /* gates up to this ticket are to stay shut */

    /* Written by the GPU. */
    _Alignas(128) _Atomic uint64_t arrived; /* the latest gate that it has come to */
    _Atomic uint64_t failed; /* the latest launch that ran out of stack, or faulted */
    _Atomic uint64_t block;  /* one that was running: the ticket's low half, and
                                below that the block's linear index */
    _Atomic uint64_t halted[BT_GPU_TICKETS]; /* the ticket of a shut gate or a stopped launch, at
                                                its remainder */

    /* Written by launches that report: the latest that is over, and for each, the GPU's timer. */
    _Alignas(128) _Atomic uint64_t finished;
    struct bt_gpu_times {
        _Atomic uint64_t start, end;
    } times[BT_GPU_TICKETS];

    struct bt_kernel_fault fault; /* of a checked launch; the host clears its `notes` */
};

/* In device memory, one for each stream. */
struct bt_gpu_signals {
    uint64_t halted;    /* launches up to this ticket leave at their next poll */
    uint64_t last_look; /* when a warp last read the mailbox, on the GPU's timer */
    struct bt_gpu_mailbox *mailbox;
    uint64_t finished_threads; /* of a launch that reports; it leaves 0 */
    uint64_t faulted;          /* the latest launch of which a thread has failed a check */
    char *print_buffer;        /* pinned; zeros beyond the last record */
    uint64_t printed;          /* bytes asked for, which may be more than it has */
};

/* ---- printf ---- */

enum { BT_GPU_PRINT_BUFFER_SIZE = 4 << 20 };

/* One call. The values follow the last of `args`. */
struct bt_gpu_print_record {
    uint32_t size, arg_count;
    const char *format;
    struct bt_print_arg args[];
};

/* ---- Launching ---- */

/* A kernel's one parameter starts with this. The arguments of kernel.h follow, and then a struct
 * bt_image_view for each image. A grid is a box of the range's groups that are all of one size. */
struct bt_gpu_launch {
    uint64_t global_size[3], global_offset[3], group_count[3];
    uint64_t first_group[3], first_id[3]; /* of the grid */
    uint32_t local_size[3], work_dim;     /* as enqueued */
    uint32_t extent[3];                   /* of the grid, in work-items */
    uint16_t may_be_halted;               /* if not, blocks start without a poll */
    uint16_t overlaps;                    /* its neighbours in a graph, if the code may */
    uint32_t reports;                     /* its start and end, to the mailbox */
    uint32_t local_arg_bytes;             /* of one group */
    uint64_t ticket;
    struct bt_gpu_signals *signals;
    void *program_data;
};

enum {
    /* A block's shared memory has a word of ours, then the local variables of each of its groups,
       then their local arguments. */
    BT_GPU_LOCALS_OFFSET = BT_MAX_ALIGNMENT,

    BT_GPU_RECURSION_STACK_SIZE = 16 << 10,
    BT_GPU_USUAL_PARAMETER_SIZE = 4096, /* more needs a driver for CUDA 12.1 */
};

/* What the compiler's output starts with. PTX follows, and then a NUL. */
struct bt_gpu_code {
    char entry[64];
    uint64_t shared_bytes; /* before the local arguments */
    uint64_t max_work;     /* instructions of a thread; UINT64_MAX if there is no bound */
    uint32_t parameter_size;
    uint32_t items[2]; /* a block runs so many groups along x and y, at most 4 along each */
    bool prints, is_checked, can_report;
    bool grows_stack; /* by recursion, or an alloca of variable size */
    bool may_overlap; /* it waits by itself for the grid before it */
};

/* Such a launch leaves something for the host, and so has its stream to itself. */
static inline bool bt_is_solitary(const struct bt_gpu_code *code)
{
    return code->prints || code->grows_stack || code->is_checked;
}

static inline uint32_t bt_items_per_thread(const struct bt_gpu_code *code)
{
    return code->items[0] * code->items[1];
}
