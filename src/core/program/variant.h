/* The versions of a kernel's machine code, and their generation in the background.
 *
 * A routine has a general version for each set of image formats and samplers that it meets, which
 * launches wait for. Each of those has a tuned version for each shape of launch, which is generated
 * only once that shape proves hot, and which nobody waits for. But a large launch that comes while
 * the general version is hardly begun waits for its tuned one, which *stands in* for it: most
 * kernels only ever meet one shape.
 *
 * (1) Lists only grow, at the front and under bt_lock_programs(), so launches read them without it.
 * (2) A version lasts as long as its module, and its code, once loaded, never changes.
 * (3) A generation that fails leaves the version as it was, and the next launch tries again.
 */
#pragma once

#include "core/program/background.h"
#include "core/program/module.h"

struct bt_node;

/* What a tuned version may assume. */
struct bt_launch_shape {
    uint32_t local_size[3], flags;
};

struct bt_version {
    struct bt_code code;
    struct bt_routine *routine;
    struct bt_version *next;
    _Atomic(struct bt_version *) tuned;
    _Atomic(struct bt_version *) stand_in; /* one of those; set once, under bt_lock_programs() */
    atomic_bool is_moot;                   /* it was a guess, and can no longer be launched */

    /* Guarded by bt_lock_programs(). */
    struct bt_task task;  /* holds the module */
    struct bt_node *gate; /* of the generation under way, or NULL */
    unsigned generation;  /* of the process that started it */

    struct bt_launch_shape shape;
    uint32_t known[]; /* for each argument, as in struct bt_variant */
};

/* NULL until it is. */
static inline const struct bt_kernel_code *bt_loaded(struct bt_version *version)
{
    return atomic_load_explicit(&version->code.entry, memory_order_acquire);
}

/* Of some version, to tell what the kernel is like; or NULL. */
const struct bt_kernel_code *bt_any_code(const struct bt_routine *routine);

/* Past a limit, answers with the version that knows nothing. NULL if memory ran out. */
struct bt_version *bt_general_version(struct bt_routine *routine, const uint32_t *known);

/* Past a limit, answers with a version for any local size. NULL if memory ran out. */
struct bt_version *bt_tuned_version(struct bt_version *general,
                                    const struct bt_launch_shape *shape);

/* Makes it the stand-in, unless it is too late for that. Returns whether it is. */
bool bt_version_stands_in(struct bt_version *tuned, struct bt_version *general);

/* Sees to it that the code gets generated. Unless that has happened, `*gate_ret` (optional) gets a
 * gate to wait for and release; otherwise NULL. */
cl_int bt_version_request(struct bt_version *version, enum bt_urgency urgency,
                          struct bt_node **gate_ret);

/* Withdraws the generation of what nobody awaits, and stops guesses that have begun. Needs the
 * lock, and a hold on the module. */
void bt_versions_abandon(struct bt_routine *routine);

void bt_versions_free(struct bt_routine *routine);
