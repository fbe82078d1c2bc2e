/* The variants of a kernel's machine code, and their generation in the background.
 *
 * A routine has a general variant for each set of image formats and samplers that it meets, which
 * launches wait for. Each of those has a specialised variant for each shape of launch, which is
 * generated only once that shape proves hot, and which nobody waits for. But a large launch that
 * comes while the general variant is hardly begun waits for its specialised one, its *substitute*,
 * instead: most kernels only ever meet one shape. So does any launch on the CPU whose shape was hot
 * in an earlier run.
 *
 * (1) Lists only grow, at the front and under bt_lock_programs(), so launches read them without it.
 * (2) A variant lasts as long as its executable, and its code, once loaded, never changes.
 * (3) A generation that fails leaves the variant as it was, and the next launch tries again.
 */
#pragma once

#include "abi/kernel.h"
#include "devices/compiler/background.h"
#include "devices/compiler/client.h"

struct bt_code_variant;

struct bt_code_ops {
    /* Runs in the background, and leads to one call of bt_variant_generated(), from any thread. */
    void (*generate)(struct bt_code_variant *variant);
    void (*unload)(struct bt_code_variant *variant);
    atomic_uint *pending; /* optional: counts the generations that are due or under way */
};

/* What the `code` of an executable starts with. That of a routine is its list of variants. */
struct bt_variants {
    const struct bt_code_ops *ops;
    bool has_large_launches; /* so general code is not worth a speculation; under the lock */
};

/* What specialised code may assume. */
struct bt_launch_shape {
    uint32_t local_size[3], flags;
};

struct bt_code_variant {
    _Atomic(const void *) code; /* the device's; NULL until it is loaded */
    void *library;              /* likewise, for unloading it */
    const struct bt_routine *routine;
    struct bt_code_variant *next;
    _Atomic(struct bt_code_variant *) specialised;
    _Atomic(struct bt_code_variant *)
        substitute;           /* one of those; set once, under bt_lock_programs() */
    atomic_bool is_abandoned; /* it was a speculation, and can no longer be launched */

    _Atomic uint64_t missed_nanoseconds; /* of launches that would have used it */
    _Atomic uint64_t first_launched;     /* of a general one, if its device asks; or 0 */
    atomic_int history;                  /* for cpu/code/history.c */

    /* Guarded by bt_lock_programs(). */
    struct bt_background_task task; /* retains the executable */
    struct bt_node *event;          /* of the generation under way, or NULL */
    unsigned fork_epoch;            /* of the process that started it */

    struct bt_launch_shape shape;
    uint32_t known[]; /* for each argument, as in struct bt_variant */
};

/* NULL until it is. */
static inline const void *bt_loaded(const struct bt_code_variant *variant)
{
    return atomic_load_explicit(&variant->code, memory_order_acquire);
}

/* ---- For a device's struct bt_program_ops ---- */

/* Makes the executable's `code`: `size` bytes of zeros that start with a struct bt_variants. */
bool bt_variants_open(struct bt_executable *executable, const struct bt_code_ops *ops, size_t size);
void bt_variants_close(struct bt_executable *executable);

/* Starts on general code, unless that depends on the arguments. */
void bt_variants_expect_launch(const struct bt_routine *routine);

/* The same for all the program's kernels, and at once. */
void bt_variants_expect_all(const struct bt_executable *executable);

/* Withdraws the generation of what nobody awaits, and stops speculations that have begun. */
void bt_variants_abandon(struct bt_executable *executable);

/* ---- For a launch ---- */

/* Of some variant, to tell what the kernel is like; or NULL. */
const void *bt_any_code(const struct bt_routine *routine);

/* Past a limit, answers with the variant that knows nothing. NULL if memory ran out. */
struct bt_code_variant *bt_general_variant(const struct bt_launch_request *request);

/* For groups of `local_size`, and `flags` beyond those of the range. Past a limit, answers with a
 * variant for any. NULL likewise. */
struct bt_code_variant *bt_specialised_variant(struct bt_code_variant *general,
                                               const struct bt_launch_request *request,
                                               const uint32_t local_size[3], uint32_t flags);

/* The variant that a launch starts with, and may have to wait for. `specialised` may be NULL. */
struct bt_code_variant *bt_first_variant(struct bt_code_variant *general,
                                         struct bt_code_variant *specialised, bool is_large);

/* Whether code that may not be needed costs little. */
bool bt_is_short_program(const struct bt_executable *executable);

/* Whether a range is worth code of its own from the start. */
bool bt_is_large_range(const struct bt_range *range);

/* Sees to it that the code gets generated. Unless that has happened, `*event_ret` (optional) gets
 * an external event to wait for and release; otherwise NULL. */
cl_int bt_variant_request(struct bt_code_variant *variant, enum bt_urgency urgency,
                          struct bt_node **event_ret);

/* Whether a launch that has to do without it should add its time. */
bool bt_variant_is_cold(const struct bt_code_variant *specialised);

/* Returns true once: when that makes it hot, and starts its generation. */
bool bt_variant_add_missed_time(struct bt_code_variant *specialised, uint64_t nanoseconds);

/* As bt_locate_code(), for a device that adds no flags. */
bool bt_locate_variant(const struct bt_code_variant *variant, struct bt_buffer *path);

/* ---- For `generate` ---- */

/* As bt_ask_compiler(). `flags` are the device's own BT_VARIANT_* flags. */
cl_int bt_ask_for_variant(struct bt_code_variant *variant, uint32_t flags, struct bt_answer *answer,
                          struct bt_buffer *log);

/* After CL_SUCCESS, the variant has its `code`. A failure is reported to the executable's owner,
 * unless the work has been abandoned. Hold no lock. */
void bt_variant_generated(struct bt_code_variant *variant, cl_int status,
                          const struct bt_buffer *log);
