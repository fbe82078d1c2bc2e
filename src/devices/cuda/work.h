/* What a GPU's stream needs to know of a command. It goes to the driver in *steps*, each a range of
 * its units, so that a long one can be stopped between them. */
#pragma once

#include "abi/gpu.h"
#include "devices/cuda/gpu.h"

enum bt_step_kind {
    BT_BRIEF_LAUNCH,  /* it is sure to complete, and soon */
    BT_LONG_LAUNCH,   /* it may have to be stopped */
    BT_TRANSFER,      /* sure to complete too, but it cannot stand behind a gate */
    BT_HOST_TRANSFER, /* a transfer that the calling thread takes part in */
};

struct bt_gpu_step {
    uint64_t first, count; /* units */
    enum bt_step_kind kind;
    bool is_guess;    /* its duration is: nothing like it has run yet */
    bool awaits_code; /* it might keep that of other kernels, which is on its way, from loading */
    bool is_solitary; /* it has the stream to itself until its command has been reported */
    bool follows_own_steps; /* it is issued only once the earlier ones of its command are over */
    bool measures_bus;      /* nothing else sets its pace */
    uint64_t delay;    /* nanoseconds for which it holds up what is behind it, even if stopped */
    uint64_t duration; /* nanoseconds that it is likely to take */

    /* For `issue`: that by which a launch is to be halted; or 0, if it never is. */
    uint64_t ticket;

    /* Of a launch, unless `issue` makes that itself. */
    struct bt_cu_kernel kernel; /* but for its parameters */
    struct bt_gpu_launch *parameter;
    bool can_report;          /* see struct bt_gpu_launch */
    bool may_overlap;         /* with its neighbours in a graph, if they may too */
    uint32_t resident_blocks; /* the most that the GPU runs at a time */
};

enum { BT_GPU_STREAMS = 64 };

/* What a stream lends to its commands. */
struct bt_gpu_channel {
    struct bt_gpu *gpu;
    unsigned index; /* of the stream, among its GPU's */
    bt_cu_stream stream;
    struct bt_gpu_mailbox *mailbox;
    struct bt_gpu_signals *signals;
    char *print_buffer; /* NULL until it is needed */
};

/* The thread has entered the driver for the first two. */
struct bt_gpu_work {
    struct bt_work base;

    /* Fills in a step that has only its `first`. It may be asked again for the same. */
    void (*plan)(void *payload, const struct bt_gpu_channel *channel, struct bt_gpu_step *step);

    /* Issues the step that has just been planned; for a launch, all that precedes the kernel. */
    bt_cu_result (*issue)(void *payload, struct bt_gpu_channel *channel,
                          const struct bt_gpu_step *step);

    /* These come when the command is over on the GPU, with no lock held: the first if it is
     * solitary, and the second, which is optional, if it has completed. */
    void (*conclude)(void *payload, struct bt_gpu_channel *channel, cl_int status);
    void (*note_duration)(void *payload, uint64_t nanoseconds);
};

/* A box within a larger one, whose elements are numbered along x first. */
struct bt_box {
    size_t start[3], size[3];
};

/* The longest box that starts at element `first` of `whole`, and has consecutive ones: at most
 * `limit` of them, in at most `max_rows` rows and `max_slices` slices. */
struct bt_box bt_next_box(const size_t whole[3], uint64_t first, uint64_t limit, size_t max_rows,
                          size_t max_slices);

static inline uint64_t bt_box_volume(const struct bt_box *box)
{
    return (uint64_t)box->size[0] * box->size[1] * box->size[2];
}
