#include "devices/code/variant.h"

#include "os/clock.h"
#include "os/fork.h"
#include "scheduler/graph/external.h"
#include "util/atomic.h"
#include "util/cache_lines.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_PROGRAM = 64 << 10 }; /* bytes of its binary */
enum { MAX_GENERAL_VARIANTS = 64, MAX_SPECIALISED_VARIANTS = 32, NO_LIMIT = INT32_MAX };

enum { LARGE_RANGE = 2048 }; /* work-items */

enum { HARDLY_BEGUN = 30 * BT_MILLISECOND };

typedef _Atomic(struct bt_code_variant *) variant_list;

static variant_list *variants_of(const struct bt_routine *routine)
{
    return routine->code;
}

static struct bt_variants *program_of(const struct bt_code_variant *variant)
{
    return variant->routine->executable->code;
}

static size_t known_size(const struct bt_routine *routine)
{
    return routine->info->arg_count * sizeof(uint32_t);
}

/* ---- Generation ---- */

static void run_codegen(struct bt_background_task *task)
{
    struct bt_code_variant *variant = BT_CONTAINER_OF(task, struct bt_code_variant, task);
    program_of(variant)->ops->generate(variant);
}

static struct bt_buffer describe(const struct bt_code_variant *variant, uint32_t flags)
{
    const struct bt_routine *routine = variant->routine;
    struct bt_variant head = {.flags =
                                  variant->shape.flags | routine->executable->variant_flags | flags,
                              .arg_count = routine->info->arg_count};
    memcpy(head.local_size, variant->shape.local_size, sizeof head.local_size);

    struct bt_buffer bytes = {0};
    bt_buffer_append(&bytes, &head, sizeof head);
    bt_buffer_append(&bytes, variant->known, known_size(routine));
    return bytes;
}

bool bt_locate_variant(const struct bt_code_variant *variant, struct bt_buffer *path)
{
    const struct bt_routine *routine = variant->routine;
    struct bt_buffer bytes = describe(variant, 0);
    bool is_found = !bytes.failed && bt_locate_code(routine->executable, routine->info->name,
                                                    bt_buffer_span(&bytes), path);
    bt_buffer_free(&bytes);
    return is_found;
}

cl_int bt_ask_for_variant(struct bt_code_variant *variant, uint32_t flags, struct bt_answer *answer,
                          struct bt_buffer *log)
{
    const struct bt_routine *routine = variant->routine;
    struct bt_buffer bytes = describe(variant, flags);
    *answer = (struct bt_answer){0};
    cl_int err = bytes.failed ? CL_OUT_OF_HOST_MEMORY
                              : bt_ask_about_kernel(routine->executable, BT_JOB_GENERATE,
                                                    routine->info->name, bt_buffer_span(&bytes),
                                                    &variant->is_abandoned, answer, log);
    bt_buffer_free(&bytes);
    return err;
}

static void count_pending(const struct bt_code_variant *variant, int change)
{
    atomic_uint *pending = program_of(variant)->ops->pending;
    if (pending)
        *pending += change;
}

void bt_variant_generated(struct bt_code_variant *variant, cl_int status,
                          const struct bt_buffer *log)
{
    struct bt_executable *executable = variant->routine->executable;
    if (status != CL_SUCCESS && !variant->is_abandoned)
        executable->owner->report(variant->routine, status, log);

    bt_lock_programs();
    struct bt_node *event = variant->event;
    variant->event = NULL;
    count_pending(variant, -1);
    bt_unlock_programs();

    /* First, so that nothing here outlasts a release that follows the end of a launch. */
    executable->owner->release(executable);
    bt_external_end(event, status);
    bt_node_release(event);
}

static bool is_under_way(const struct bt_code_variant *variant)
{
    return variant->event && variant->fork_epoch == bt_fork_epoch();
}

static cl_int start_codegen(struct bt_code_variant *variant, enum bt_urgency urgency,
                            struct bt_node *event)
{
    if (!bt_background_add(&variant->task, urgency))
        return CL_OUT_OF_RESOURCES;
    struct bt_executable *executable = variant->routine->executable;
    executable->owner->retain(executable);
    variant->fork_epoch = bt_fork_epoch();
    variant->event = event;
    count_pending(variant, 1);
    return CL_SUCCESS;
}

cl_int bt_variant_request(struct bt_code_variant *variant, enum bt_urgency urgency,
                          struct bt_node **event_ret)
{
    /* Made first: the scheduler's locks are never taken under ours. */
    struct bt_node *spare = bt_external_new(), *event = NULL;
    if (!spare)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int err = CL_SUCCESS;
    bt_lock_programs();
    if (is_under_way(variant)) {
        bt_background_hurry(&variant->task, urgency);
        event = variant->event;
    } else if (!atomic_load(&variant->code) &&
               !(urgency == BT_SPECULATIVE && program_of(variant)->has_large_launches)) {
        err = start_codegen(variant, urgency, spare);
        event = err == CL_SUCCESS ? spare : NULL;
    }
    if (event && event_ret)
        bt_node_retain(event);
    bt_unlock_programs();

    if (event != spare)
        bt_node_release(spare);
    if (event_ret)
        *event_ret = event;
    return err;
}

/* Withdraws a generation that is no more urgent than `most`, unless it has started. Needs the lock.
 * Nothing watches its external event, so that goes without any other lock. */
static void withdraw(struct bt_code_variant *variant, enum bt_urgency most)
{
    if (!is_under_way(variant) || variant->task.urgency > most ||
        !bt_background_withdraw(&variant->task))
        return;
    bt_node_release(variant->event);
    variant->event = NULL;
    count_pending(variant, -1);
    struct bt_executable *executable = variant->routine->executable;
    executable->owner->release(executable);
}

/* Where one launch is large, those of the program's other kernels mostly are too. */
static void stop_speculating(const struct bt_executable *executable)
{
    struct bt_variants *program = executable->code;
    for (size_t i = 0; i < executable->description.kernel_count && !program->has_large_launches;
         i++)
        for (struct bt_code_variant *general = *variants_of(&executable->routines[i]); general;
             general = general->next)
            withdraw(general, BT_SPECULATIVE);
    program->has_large_launches = true;
}

/* Makes it the substitute, unless it is too late for that. Returns whether it is. */
static bool substitute(struct bt_code_variant *specialised, struct bt_code_variant *general)
{
    bt_lock_programs();
    stop_speculating(general->routine->executable);
    if (!general->substitute &&
        (!is_under_way(general) || bt_now() < general->task.added + HARDLY_BEGUN))
        atomic_store(&general->substitute, specialised);
    bool substitutes = general->substitute == specialised;
    bt_unlock_programs();
    return substitutes;
}

struct bt_code_variant *bt_first_variant(struct bt_code_variant *general,
                                         struct bt_code_variant *specialised, bool is_large)
{
    if (!specialised || bt_loaded(general))
        return general;
    return bt_loaded(specialised) || (is_large && substitute(specialised, general)) ? specialised
                                                                                    : general;
}

bool bt_is_short_program(const struct bt_executable *executable)
{
    return executable->binary.size <= SHORT_PROGRAM;
}

bool bt_is_large_range(const struct bt_range *range)
{
    uint64_t items = 1;
    for (int i = 0; i < 3; i++)
        items *= BT_MIN(range->global_size[i], LARGE_RANGE);
    return items >= LARGE_RANGE;
}

const void *bt_any_code(const struct bt_routine *routine)
{
    struct bt_code_variant *general =
        atomic_load_explicit(variants_of(routine), memory_order_acquire);
    if (!general)
        return NULL;
    const void *code = bt_loaded(general);
    struct bt_code_variant *substitute =
        atomic_load_explicit(&general->substitute, memory_order_acquire);
    return code || !substitute ? code : bt_loaded(substitute);
}

/* Generating takes a core from the kernel for a while, which a small gain is slow to repay. The
 * gain is small where general code knows the group size too. */
static uint64_t time_until_hot(const struct bt_code_variant *specialised)
{
    const struct bt_kernel_info *info = specialised->routine->info;
    bool gains_little = info->required_size[0] && !(info->traits & BT_KERNEL_NON_UNIFORM);
    return gains_little ? BT_SECOND : 4 * BT_MILLISECOND;
}

bool bt_variant_is_cold(const struct bt_code_variant *specialised)
{
    return BT_LOAD_RELAXED(&specialised->missed_nanoseconds) < time_until_hot(specialised);
}

bool bt_variant_add_missed_time(struct bt_code_variant *specialised, uint64_t nanoseconds)
{
    uint64_t before = atomic_fetch_add_explicit(&specialised->missed_nanoseconds, nanoseconds,
                                                memory_order_relaxed);
    bool turns_hot =
        before < time_until_hot(specialised) && before + nanoseconds >= time_until_hot(specialised);
    if (turns_hot)
        bt_variant_request(specialised, BT_WORTHWHILE, NULL);
    return turns_hot;
}

/* ---- Finding one ---- */

/* Without `known`, nothing is. */
static struct bt_code_variant *new_variant(const struct bt_routine *routine,
                                           const struct bt_launch_shape *shape,
                                           const uint32_t *known)
{
    struct bt_code_variant *variant =
        bt_allocate_cache_lines(sizeof *variant + known_size(routine));
    if (!variant)
        return NULL;

    variant->routine = routine;
    variant->task.run = run_codegen;
    variant->shape = *shape;
    if (known)
        memcpy(variant->known, known, known_size(routine));
    return variant;
}

static bool knows_just(const struct bt_code_variant *variant, const uint32_t *known)
{
    for (uint32_t i = 0; i < variant->routine->info->arg_count; i++)
        if (variant->known[i] != (known ? known[i] : 0))
            return false;
    return true;
}

/* Returns the match, or NULL with the length of the list. */
static struct bt_code_variant *find(variant_list *list, const struct bt_launch_shape *shape,
                                    const uint32_t *known, unsigned *length)
{
    *length = 0;
    struct bt_code_variant *variant = atomic_load_explicit(list, memory_order_acquire);
    for (; variant; variant = variant->next, ++*length)
        if (memcmp(&variant->shape, shape, sizeof *shape) == 0 && knows_just(variant, known))
            break;
    return variant;
}

static struct bt_code_variant *find_or_add(variant_list *list, unsigned limit,
                                           const struct bt_routine *routine,
                                           const struct bt_launch_shape *shape,
                                           const uint32_t *known)
{
    unsigned length;
    struct bt_code_variant *variant = find(list, shape, known, &length);
    if (variant || length >= limit)
        return variant;

    bt_lock_programs();
    variant = find(list, shape, known, &length);
    if (!variant && (variant = new_variant(routine, shape, known))) {
        variant->next = atomic_load_explicit(list, memory_order_relaxed);
        atomic_store_explicit(list, variant, memory_order_release);
    }
    bt_unlock_programs();
    return variant;
}

static struct bt_code_variant *find_general(const struct bt_routine *routine, const uint32_t *known)
{
    const struct bt_launch_shape shape = {0};
    struct bt_code_variant *variant =
        find_or_add(variants_of(routine), MAX_GENERAL_VARIANTS, routine, &shape, known);
    return variant ? variant : find_or_add(variants_of(routine), NO_LIMIT, routine, &shape, NULL);
}

struct bt_code_variant *bt_general_variant(const struct bt_launch_request *request)
{
    struct bt_code_variant *variant = atomic_load_explicit(request->hint, memory_order_acquire);
    if (!variant) {
        variant = find_general(request->routine, request->known);
        atomic_store_explicit(request->hint, variant, memory_order_release);
    }
    return variant;
}

struct bt_code_variant *bt_specialised_variant(struct bt_code_variant *general,
                                               const struct bt_launch_request *request,
                                               const uint32_t local_size[3], uint32_t flags)
{
    const struct bt_range *range = request->range;
    struct bt_launch_shape shape = {.flags = BT_VARIANT_SMALL_RANGE | flags};
    for (int i = 0; i < 3; i++) {
        shape.local_size[i] = local_size[i];
        if (range->offset[i] + range->global_size[i] > INT32_MAX)
            shape.flags &= ~BT_VARIANT_SMALL_RANGE;
        if (local_size[i] > 1 && range->global_size[i] % local_size[i])
            shape.flags |= BT_VARIANT_SHORT_GROUPS;
    }

    const struct bt_routine *routine = general->routine;
    struct bt_code_variant *variant = find_or_add(&general->specialised, MAX_SPECIALISED_VARIANTS,
                                                  routine, &shape, general->known);
    if (variant)
        return variant;

    struct bt_launch_shape any_size = {.flags = shape.flags & ~BT_VARIANT_SHORT_GROUPS};
    return find_or_add(&general->specialised, NO_LIMIT, routine, &any_size, general->known);
}

/* ---- An executable's ---- */

bool bt_variants_open(struct bt_executable *executable, const struct bt_code_ops *ops, size_t size)
{
    size_t count = executable->description.kernel_count;
    struct bt_variants *program = bt_allocate_cache_lines(size + count * sizeof(variant_list));
    if (!program)
        return false;

    program->ops = ops;
    executable->code = program;
    for (size_t i = 0; i < count; i++)
        executable->routines[i].code = (variant_list *)((char *)program + size) + i;
    return true;
}

/* If that fails, a launch asks again. */
static void request_general(const struct bt_routine *routine, enum bt_urgency urgency)
{
    const struct bt_kernel_info *info = routine->info;
    for (uint32_t i = 0; i < info->arg_count; i++)
        if (info->args[i].kind == BT_ARG_IMAGE || info->args[i].kind == BT_ARG_SAMPLER)
            return;

    struct bt_code_variant *variant = find_general(routine, NULL);
    if (variant && !bt_loaded(variant))
        bt_variant_request(variant, urgency, NULL);
}

void bt_variants_expect_launch(const struct bt_routine *routine)
{
    request_general(routine, BT_SPECULATIVE);
}

void bt_variants_expect_all(const struct bt_executable *executable)
{
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        request_general(&executable->routines[i], BT_WORTHWHILE);
}

static void abandon_list(struct bt_code_variant *variant)
{
    for (; variant; variant = variant->next) {
        abandon_list(variant->specialised);
        /* Launches in flight may still profit from specialised code, but not for long. */
        withdraw(variant, BT_WORTHWHILE);
        if (is_under_way(variant) && variant->task.urgency == BT_SPECULATIVE)
            variant->is_abandoned = true;
    }
}

void bt_variants_abandon(struct bt_executable *executable)
{
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        abandon_list(*variants_of(&executable->routines[i]));
}

static void free_list(struct bt_code_variant *variant)
{
    for (struct bt_code_variant *next; variant; variant = next) {
        next = variant->next;
        free_list(variant->specialised);
        if (variant->code)
            program_of(variant)->ops->unload(variant);
        free(variant);
    }
}

void bt_variants_close(struct bt_executable *executable)
{
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        free_list(*variants_of(&executable->routines[i]));
    free(executable->code);
}
