#include "core/program/variant.h"

#include "core/program/codegen.h"
#include "os/clock.h"
#include "os/fork.h"
#include "scheduler/graph/external.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_GENERAL_VERSIONS = 64, MAX_TUNED_VERSIONS = 32, NO_LIMIT = INT32_MAX };

enum { HARDLY_BEGUN = 30 * BT_MILLISECOND };

typedef _Atomic(struct bt_version *) version_list;

static void run_generation(struct bt_task *task)
{
    struct bt_version *version = BT_CONTAINER_OF(task, struct bt_version, task);
    struct bt_module *module = version->routine->module;
    cl_int status = bt_generate_version(version);

    bt_lock_programs();
    struct bt_node *gate = version->gate;
    version->gate = NULL;
    bt_unlock_programs();

    /* First, so that nothing here outlasts a release that follows the end of a launch. */
    bt_drop(module);
    bt_gate_end(gate, status);
    bt_node_release(gate);
}

static bool is_under_way(const struct bt_version *version)
{
    return version->gate && version->generation == bt_generation();
}

static cl_int start_generation(struct bt_version *version, enum bt_urgency urgency,
                               struct bt_node *gate)
{
    if (!bt_background_add(&version->task, urgency))
        return CL_OUT_OF_RESOURCES;
    bt_hold(version->routine->module);
    version->generation = bt_generation();
    version->gate = gate;
    return CL_SUCCESS;
}

cl_int bt_version_request(struct bt_version *version, enum bt_urgency urgency,
                          struct bt_node **gate_ret)
{
    /* Made first: the scheduler's locks are never taken under ours. */
    struct bt_node *spare = bt_gate_new(), *gate = NULL;
    if (!spare)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int err = CL_SUCCESS;
    bt_lock_programs();
    if (is_under_way(version)) {
        bt_background_hurry(&version->task, urgency);
        gate = version->gate;
    } else if (!atomic_load(&version->code.entry) &&
               !(urgency == BT_SPECULATIVE && version->routine->module->has_large_launches)) {
        err = start_generation(version, urgency, spare);
        gate = err == CL_SUCCESS ? spare : NULL;
    }
    if (gate && gate_ret)
        bt_node_retain(gate);
    bt_unlock_programs();

    if (gate != spare)
        bt_node_release(spare);
    if (gate_ret)
        *gate_ret = gate;
    return err;
}

/* Calls off a generation that is no more urgent than `most`, unless it has started. Needs the lock.
 * Nothing watches its gate, so that goes without any other lock. */
static void call_off(struct bt_version *version, enum bt_urgency most)
{
    if (!is_under_way(version) || version->task.urgency > most ||
        !bt_background_withdraw(&version->task))
        return;
    bt_node_release(version->gate);
    version->gate = NULL;
    bt_drop(version->routine->module);
}

/* Where one launch is large, those of the program's other kernels mostly are too. */
static void stop_guessing(struct bt_module *module)
{
    for (size_t i = 0; i < module->description.kernel_count && !module->has_large_launches; i++)
        for (struct bt_version *general = module->routines[i].versions; general;
             general = general->next)
            call_off(general, BT_SPECULATIVE);
    module->has_large_launches = true;
}

bool bt_version_stands_in(struct bt_version *tuned, struct bt_version *general)
{
    bt_lock_programs();
    stop_guessing(general->routine->module);
    if (!general->stand_in &&
        (!is_under_way(general) || bt_now() < general->task.added + HARDLY_BEGUN))
        atomic_store(&general->stand_in, tuned);
    bool stands_in = general->stand_in == tuned;
    bt_unlock_programs();
    return stands_in;
}

const struct bt_kernel_code *bt_any_code(const struct bt_routine *routine)
{
    struct bt_version *general = atomic_load_explicit(&routine->versions, memory_order_acquire);
    if (!general)
        return NULL;
    const struct bt_kernel_code *code = bt_loaded(general);
    struct bt_version *stand_in = atomic_load_explicit(&general->stand_in, memory_order_acquire);
    return code || !stand_in ? code : bt_loaded(stand_in);
}

static void generate_hot_code(struct bt_code *code)
{
    bt_version_request(BT_CONTAINER_OF(code, struct bt_version, code), BT_WORTHWHILE, NULL);
}

static size_t known_size(const struct bt_routine *routine)
{
    return routine->info->arg_count * sizeof(uint32_t);
}

/* Without `known`, nothing is. */
static struct bt_version *new_version(struct bt_routine *routine,
                                      const struct bt_launch_shape *shape, const uint32_t *known)
{
    struct bt_version *version = calloc(1, sizeof *version + known_size(routine));
    if (!version)
        return NULL;

    version->code.on_hot = generate_hot_code;
    version->code.gains_little =
        routine->info->required_size[0] && !(routine->info->traits & BT_KERNEL_NON_UNIFORM);
    version->routine = routine;
    version->task.run = run_generation;
    version->shape = *shape;
    if (known)
        memcpy(version->known, known, known_size(routine));
    return version;
}

static bool knows_just(const struct bt_version *version, const uint32_t *known)
{
    for (uint32_t i = 0; i < version->routine->info->arg_count; i++)
        if (version->known[i] != (known ? known[i] : 0))
            return false;
    return true;
}

/* Returns the match, or NULL with the length of the list. */
static struct bt_version *find(version_list *list, const struct bt_launch_shape *shape,
                               const uint32_t *known, unsigned *length)
{
    *length = 0;
    struct bt_version *version = atomic_load_explicit(list, memory_order_acquire);
    for (; version; version = version->next, ++*length)
        if (memcmp(&version->shape, shape, sizeof *shape) == 0 && knows_just(version, known))
            break;
    return version;
}

static struct bt_version *find_or_add(version_list *list, unsigned limit,
                                      struct bt_routine *routine,
                                      const struct bt_launch_shape *shape, const uint32_t *known)
{
    unsigned length;
    struct bt_version *version = find(list, shape, known, &length);
    if (version || length >= limit)
        return version;

    bt_lock_programs();
    version = find(list, shape, known, &length);
    if (!version && (version = new_version(routine, shape, known))) {
        version->next = atomic_load_explicit(list, memory_order_relaxed);
        atomic_store_explicit(list, version, memory_order_release);
    }
    bt_unlock_programs();
    return version;
}

struct bt_version *bt_general_version(struct bt_routine *routine, const uint32_t *known)
{
    const struct bt_launch_shape shape = {0};
    struct bt_version *version =
        find_or_add(&routine->versions, MAX_GENERAL_VERSIONS, routine, &shape, known);
    return version ? version : find_or_add(&routine->versions, NO_LIMIT, routine, &shape, NULL);
}

struct bt_version *bt_tuned_version(struct bt_version *general, const struct bt_launch_shape *shape)
{
    struct bt_routine *routine = general->routine;
    struct bt_version *version =
        find_or_add(&general->tuned, MAX_TUNED_VERSIONS, routine, shape, general->known);
    if (version)
        return version;

    struct bt_launch_shape any_size = {.flags = shape->flags & ~BT_VARIANT_SHORT_GROUPS};
    return find_or_add(&general->tuned, NO_LIMIT, routine, &any_size, general->known);
}

static void abandon_list(struct bt_version *version)
{
    for (; version; version = version->next) {
        abandon_list(version->tuned);
        /* Launches in flight may still profit from tuned code, but not for long. */
        call_off(version, BT_WORTHWHILE);
        if (is_under_way(version) && version->task.urgency == BT_SPECULATIVE)
            version->is_moot = true;
    }
}

void bt_versions_abandon(struct bt_routine *routine)
{
    abandon_list(routine->versions);
}

static void free_list(struct bt_version *version)
{
    for (struct bt_version *next; version; version = next) {
        next = version->next;
        free_list(version->tuned);
        version->routine->module->device->ops->kernels->unload(&version->code);
        free(version);
    }
}

void bt_versions_free(struct bt_routine *routine)
{
    free_list(routine->versions);
}
