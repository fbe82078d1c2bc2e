#include "devices/cpu/checker.h"

#include "devices/fault.h"
#include "os/memory.h"

#include <CL/cl_ext_sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct bt_checker *checker_of(struct bt_checks *checks)
{
    return BT_CONTAINER_OF(checks, struct bt_checker, checks);
}

static const struct bt_check_args *check_args_of(const struct bt_checker *checker)
{
    return (const struct bt_check_args *)(checker->args + checker->routine->info->arg_bytes);
}

/* ---- Faults ---- */

static void locate_item(const struct bt_launch *launch, uint64_t group, uint32_t item,
                        uint64_t id[3])
{
    for (int d = 0; d < 3; d++) {
        uint64_t before = group % launch->group_count[d] * launch->local_size[d];
        uint32_t size = BT_MIN(launch->local_size[d], launch->global_size[d] - before);
        id[d] = launch->global_offset[d] + before + item % size;
        group /= launch->group_count[d];
        item /= size;
    }
}

static void report(struct bt_checks *checks, const struct bt_kernel_fault *fault)
{
    struct bt_checker *checker = checker_of(checks);
    struct bt_fault_notes notes = {.kernel = fault->notes, .place = fault->notes + fault->place};
    char name[128];
    if (fault->object >= BT_OBJECT_ARGUMENT) {
        unsigned index = fault->object - BT_OBJECT_ARGUMENT;
        const char *own = checker->routine->info->args[index].name;
        if (*own)
            snprintf(name, sizeof name, "`%.125s`", own);
        else
            snprintf(name, sizeof name, "argument %u", index);
        notes.object = name;
    } else if (fault->object != BT_NO_OBJECT) {
        notes.object =
            fault->object == BT_OBJECT_ALLOCATION ? "an allocation" : fault->notes + fault->object;
    }
    if ((fault->kind & BT_FAULT_KIND_MASK) == BT_FAULT_RACE) {
        notes.other_place = fault->notes + (fault->race.tag >> BT_TAG_PLACE_SHIFT);
        locate_item(checker->launch, fault->race.group, fault->race.tag & BT_TAG_ITEM,
                    notes.other_id);
    }

    char *text = bt_describe_fault(fault, &notes);
    if (!atomic_compare_exchange_strong(&checker->state->fault_text, &(char *){NULL}, text))
        free(text);
    longjmp(*checker->leave, CL_KERNEL_FAULT_EXT);
}

/* ---- Pointers of unknown origin ---- */

/* The end of one object may be the start of the next, and sub-buffers may overlap. A pointer there
 * may reach both. */
static void join(struct bt_found_object *all, const struct bt_found_object *one)
{
    uint64_t end = BT_MAX(all->start + all->size, one->start + one->size);
    all->start = BT_MIN(all->start, one->start);
    all->size = end - all->start;
    all->writable = all->writable || one->writable ? all->size : 0;
}

static bool find_argument(const struct bt_checker *checker, uint64_t address,
                          struct bt_found_object *found)
{
    const struct bt_kernel_info *info = checker->routine->info;
    const struct bt_pointer_extent *extent = check_args_of(checker)->extents;
    *found = (struct bt_found_object){.start = address};
    for (uint32_t i = 0; i < info->arg_count; extent += bt_has_extent(&info->args[i++])) {
        if (!bt_has_extent(&info->args[i]) || info->args[i].kind == BT_ARG_IMAGE ||
            extent->size == BT_ALL_MEMORY)
            continue;
        struct bt_found_object one = {.size = extent->size, .writable = extent->writable};
        memcpy(&one.start, checker->args + info->args[i].offset, sizeof one.start);
        one.start += info->args[i].kind == BT_ARG_LOCAL ? (uintptr_t)checker->scratch : 0;
        one.start -= extent->offset;
        if (address - one.start <= one.size)
            join(found, &one);
        if (address - one.start < one.size && !found->object)
            found->object = BT_OBJECT_ARGUMENT + i;
    }
    return found->object;
}

static bool find_allocation(struct bt_checker *checker, uint64_t address,
                            struct bt_found_object *found)
{
    for (size_t i = 0; i < BT_COUNT(checker->recent); i++) {
        *found = checker->recent[i];
        if (address - found->start < found->size)
            return true;
    }
    void *context = check_args_of(checker)->context;
    const struct bt_executable_owner *owner = checker->routine->executable->owner;
    struct bt_found_object before;
    if (!owner->find_allocation(context, address, found))
        return false;
    if (address == found->start && owner->find_allocation(context, address - 1, &before))
        join(found, &before);
    checker->recent[checker->lookups++ % BT_COUNT(checker->recent)] = *found;
    return true;
}

static bool is_in_scratch_or_stack(const struct bt_checker *checker, uintptr_t address)
{
    return address - (uintptr_t)checker->scratch <
               bt_scratch_size(checker->code, checker->launch) ||
           (address >= (uintptr_t)__builtin_frame_address(0) && address < (uintptr_t)checker);
}

static bool is_readable(struct bt_checker *checker, uintptr_t address)
{
    if (address < BT_NULL_PAGE || (address / BT_NULL_PAGE != checker->readable_page &&
                                   !bt_is_readable(address) && !bt_is_readable(address - 1)))
        return false;
    checker->readable_page = address / BT_NULL_PAGE;
    return true;
}

static void find(struct bt_checks *checks, struct bt_found_object *found)
{
    struct bt_checker *checker = checker_of(checks);
    uint64_t address = found->start;
    if (find_argument(checker, address, found))
        return;
    if (is_in_scratch_or_stack(checker, address) || !find_allocation(checker, address, found))
        *found = is_in_scratch_or_stack(checker, address) || is_readable(checker, address)
                     ? (struct bt_found_object){BT_NULL_PAGE, BT_ALL_MEMORY, BT_ALL_MEMORY, 0}
                     : (struct bt_found_object){0};
}

/* ---- Races ---- */

static size_t plane_size(const struct bt_kernel_code *code, const struct bt_launch *launch)
{
    if (!code->local_granule)
        return 0;
    size_t cells = bt_divide_up(launch->local_arg_bytes + code->local_bytes, code->local_granule);
    return bt_round_up(cells * sizeof(uint32_t), BT_CACHE_LINE);
}

size_t bt_shadow_size(const struct bt_kernel_code *code, const struct bt_launch *launch)
{
    return code->local_granule ? BT_CACHE_LINE + BT_SHADOW_PLANES * plane_size(code, launch) : 0;
}

/* A value counts only where there is a writer. */
static void begin_interval(struct bt_checks *checks, BT_UNUSED const void *nothing)
{
    uint32_t **shadow = checks->shadow;
    checker_of(checks)->interval++;
    if (shadow[0])
        memset(shadow[0], 0, (shadow[BT_SHADOW_VALUE] - shadow[0]) * sizeof **shadow);
}

static struct bt_global_shadow *global_shadow(struct bt_check_state *state)
{
    struct bt_global_shadow *shadow = state->shadow, *made = shadow ? NULL : bt_global_shadow_new();
    if (!made || atomic_compare_exchange_strong(&state->shadow, &shadow, made))
        return made ? made : shadow;
    bt_global_shadow_free(made);
    return shadow;
}

static void note_global_access(struct bt_checks *checks, struct bt_global_access *access)
{
    struct bt_checker *checker = checker_of(checks);
    if (is_in_scratch_or_stack(checker, access->address)) /* a generic pointer */
        return;
    struct bt_global_shadow *shadow = global_shadow(checker->state);
    cl_int status = shadow ? bt_global_shadow_note(shadow, checker->args, checker->interval, access)
                           : CL_OUT_OF_HOST_MEMORY;
    if (status == CL_KERNEL_FAULT_EXT)
        report(checks, &access->race);
    if (status != CL_SUCCESS)
        longjmp(*checker->leave, status);
}

void bt_forget_global_accesses(struct bt_check_state *state)
{
    if (state->shadow)
        bt_global_shadow_free(atomic_exchange(&state->shadow, NULL));
}

/* ---- Starting and finishing ---- */

void bt_checker_start(struct bt_checker *checker, void *scratch)
{
    const struct bt_kernel_code *code = checker->code;
    const struct bt_launch *launch = checker->launch;
    checker->scratch = scratch;
    checker->checks =
        (struct bt_checks){report, find, note_global_access, begin_interval,
                           .local_bytes = launch->local_arg_bytes + code->local_bytes};
    size_t start = bt_round_up(bt_scratch_size(code, launch), BT_CACHE_LINE);
    for (int i = 0; i < BT_SHADOW_PLANES && code->local_granule; i++)
        checker->checks.shadow[i] =
            (uint32_t *)(checker->scratch + start + i * plane_size(code, launch));
}

void bt_check_state_finish(struct bt_check_state *state, cl_int status)
{
    bt_forget_global_accesses(state);
    if (state->fault_text && status != CL_KERNEL_FAULT_EXT)
        free(atomic_exchange(&state->fault_text, NULL));
}
