/* The variants of a kernel's machine code, and their generation in the background.
 *
 * A routine has a general variant for each set of image formats and samplers that it meets, which
 * launches wait for. Each of those has a specialised variant for each shape of launch, which is
 * generated only once that shape proves hot, and which nobody waits for. But a large launch that
 * comes while the general variant is hardly begun waits for its specialised one, which *stands in*
 * for it: most kernels only ever meet one shape.
 *
 * (1) Lists only grow, at the front and under bt_lock_programs(), so launches read them without it.
 * (2) A variant lasts as long as its module, and its code, once loaded, never changes.
 * (3) A generation that fails leaves the variant as it was, and the next launch tries again.
 */
#pragma once

#include "core/program/module.h"
#include "devices/compiler/background.h"

struct bt_node;

/* What a specialised variant may assume. */
struct bt_launch_shape {
    uint32_t local_size[3], flags;
};

struct bt_code_variant {
    struct bt_code code;
    struct bt_routine *routine;
    struct bt_code_variant *next;
    _Atomic(struct bt_code_variant *) specialised;
    _Atomic(struct bt_code_variant *)
        substitute;           /* one of those; set once, under bt_lock_programs() */
    atomic_bool is_abandoned; /* it was a speculation, and can no longer be launched */

    /* Guarded by bt_lock_programs(). */
    struct bt_background_task task; /* holds the module */
    struct bt_node *event;          /* of the generation under way, or NULL */
    unsigned fork_epoch;            /* of the process that started it */

    struct bt_launch_shape shape;
    uint32_t known[]; /* for each argument, as in struct bt_variant */
};

/* NULL until it is. */
static inline const struct bt_kernel_code *bt_loaded(struct bt_code_variant *variant)
{
    return atomic_load_explicit(&variant->code.entry, memory_order_acquire);
}

/* Of some variant, to tell what the kernel is like; or NULL. */
const struct bt_kernel_code *bt_any_code(const struct bt_routine *routine);

/* Past a limit, answers with the variant that knows nothing. NULL if memory ran out. */
struct bt_code_variant *bt_general_variant(struct bt_routine *routine, const uint32_t *known);

/* Past a limit, answers with a variant for any local size. NULL if memory ran out. */
struct bt_code_variant *bt_specialised_variant(struct bt_code_variant *general,
                                               const struct bt_launch_shape *shape);

/* Makes it the stand-in, unless it is too late for that. Returns whether it is. */
bool bt_variant_substitutes(struct bt_code_variant *specialised, struct bt_code_variant *general);

/* Sees to it that the code gets generated. Unless that has happened, `*event_ret` (optional) gets
 * an external event to wait for and release; otherwise NULL. */
cl_int bt_variant_request(struct bt_code_variant *variant, enum bt_urgency urgency,
                          struct bt_node **event_ret);

/* Withdraws the generation of what nobody awaits, and stops speculations that have begun. Needs the
 * lock, and a hold on the module. */
void bt_variants_abandon(struct bt_routine *routine);

void bt_variants_free(struct bt_routine *routine);
