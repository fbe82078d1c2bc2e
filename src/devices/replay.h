/* Command buffers, as a device receives them. A *replay* is one command that runs a *recording*. */
#pragma once

#include "devices/device.h"

/* A launch, a copy or a fill, as it would be enqueued. Replays share its payload, so none writes
 * it.
 */
struct bt_recorded {
    const struct bt_work *work;
    void *payload;
    size_t payload_size;
    uint64_t units; /* not 0 */
    bool may_run_inline;
    uint64_t serial;  /* no other that the buffer has ever had has the same, and none has 0 */
    size_t stage_end; /* the index of the first command of the next stage */
    uint64_t first;   /* the device's to set: the units before it, in the device's measure */
};

/* Immutable once it is prepared. The commands come in *stages*: those of one may run at the same
 * time, and when all before are over. So their order here is a valid one. */
struct bt_recording {
    void *state; /* the device's, which all recordings of a buffer share */
    size_t count;
    struct bt_recorded *commands; /* and one more, which has only its `first` */

    /* Of a replay; the device's to set. */
    uint64_t units;
    size_t payload_size;
    bool may_run_inline;
};

struct bt_replay_ops {
    /* The state of a buffer, none of whose recordings has more than `capacity` commands; or NULL
     * for want of memory. It is closed after its last replay. */
    void *(*open)(const struct bt_device *device, size_t capacity);
    void (*close)(void *state);

    /* For one that is not empty, and whose units add up to less than 2^63. */
    void (*prepare)(struct bt_recording *recording);

    /* Writes a replay's payload. Its progress counts commands, even once the recording has gone. */
    void (*begin)(const struct bt_recording *recording, void *payload);
    const struct bt_work *work;
};

/* The index of the command that a unit belongs to, which is known to be in [low, high). */
static inline size_t bt_command_with(const struct bt_recording *recording, uint64_t unit,
                                     size_t low, size_t high)
{
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(recording->commands[middle].first <= unit ? &low : &high) = middle;
    }
    return low;
}
