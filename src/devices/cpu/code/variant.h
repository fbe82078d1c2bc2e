/* The variants of a kernel's machine code, and their generation in the background.
 *
 * A routine has a general variant for each set of image formats and samplers that it meets, which
 * launches wait for. Each of those has a specialised variant for each shape of launch, which is
 * generated only once that shape proves hot, and which nobody waits for. But a large launch that
 * comes while the general variant is hardly begun waits for its specialised one, its *substitute*,
 * instead: most kernels only ever meet one shape.
 *
 * (1) Lists only grow, at the front and under bt_lock_programs(), so launches read them without it.
 * (2) A variant lasts as long as its executable, and its code, once loaded, never changes.
 * (3) A generation that fails leaves the variant as it was, and the next launch tries again.
 */
#pragma once

#include "devices/compiler/background.h"
#include "devices/cpu/code/codegen.h"

struct bt_code_variant {
    struct bt_code code;
    const struct bt_routine *routine;
    struct bt_code_variant *next;
    _Atomic(struct bt_code_variant *) specialised;
    _Atomic(struct bt_code_variant *)
        substitute;           /* one of those; set once, under bt_lock_programs() */
    atomic_bool is_abandoned; /* it was a speculation, and can no longer be launched */

    _Atomic uint64_t missed_nanoseconds; /* of launches that would have used it */

    /* Guarded by bt_lock_programs(). */
    struct bt_background_task task; /* retains the executable */
    struct bt_node *event;          /* of the generation under way, or NULL */
    unsigned fork_epoch;            /* of the process that started it */

    struct bt_launch_shape shape;
    uint32_t known[]; /* for each argument, as in struct bt_variant */
};

/* NULL until it is. */
static inline const struct bt_kernel_code *bt_loaded(const struct bt_code_variant *variant)
{
    return bt_entry_of(&variant->code);
}

/* Of some variant, to tell what the kernel is like; or NULL. */
const struct bt_kernel_code *bt_any_code(const struct bt_routine *routine);

/* Past a limit, answers with the variant that knows nothing. NULL if memory ran out. */
struct bt_code_variant *bt_general_variant(const struct bt_routine *routine, const uint32_t *known);

/* Past a limit, answers with a variant for any local size. NULL if memory ran out. */
struct bt_code_variant *bt_specialised_variant(struct bt_code_variant *general,
                                               const struct bt_launch_shape *shape);

/* Makes it the substitute, unless it is too late for that. Returns whether it is. */
bool bt_variant_substitutes(struct bt_code_variant *specialised, struct bt_code_variant *general);

/* Sees to it that the code gets generated. Unless that has happened, `*event_ret` (optional) gets
 * an external event to wait for and release; otherwise NULL. */
cl_int bt_variant_request(struct bt_code_variant *variant, enum bt_urgency urgency,
                          struct bt_node **event_ret);

/* Whether a launch that has to do without it should add its time, which may get it generated. */
bool bt_variant_is_cold(const struct bt_code_variant *specialised);
void bt_variant_add_missed_time(struct bt_code_variant *specialised, uint64_t nanoseconds);

/* Withdraws the generation of what nobody awaits, and stops speculations that have begun. Needs the
 * lock, and a reference to the executable. */
void bt_variants_abandon(const struct bt_routine *routine);

void bt_variants_free(const struct bt_routine *routine);
