/* Runs a slice of a kernel's work-groups on the calling thread. */
#include "devices/cpu/kernel.h"

#include "devices/cpu/printer.h"
#include "os/clock.h"
#include "util/log.h"

#include <pmmintrin.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* Generating takes a core from the kernel for a while, which a small gain is slow to repay. */
static uint64_t time_until_hot(const struct bt_code *tuned)
{
    return (uint64_t)(tuned->gains_little ? 1000 : 4) * 1000 * 1000;
}

static uint64_t call_kernel(const struct bt_kernel_code *entry, const void *args,
                            const struct bt_launch *launch, const struct bt_slice *slice,
                            void *scratch)
{
    if (!entry->flush_denormals)
        return entry->run(args, launch, slice->first, slice->count, scratch, slice->stop);

    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    uint64_t done = entry->run(args, launch, slice->first, slice->count, scratch, slice->stop);
    _mm_setcsr(mode);
    return done;
}

/* Whichever worker starts a launch takes its lowest units. Turning the groups round by that
 * worker's place gives each worker the same part of the range in one launch after another, and so
 * the data that is still in its cache. */
static uint64_t first_group(struct bt_kernel_run *run, const struct bt_slice *slice,
                            uint64_t groups)
{
    unsigned starter = atomic_load_explicit(&run->starter, memory_order_relaxed);
    if (starter == BT_ANY_WORKER &&
        atomic_compare_exchange_strong(&run->starter, &starter, slice->worker))
        starter = slice->worker;
    return starter ? groups / slice->worker_count * starter : 0;
}

/* Returns how many groups it finished. */
static uint64_t call_in_turn(struct bt_kernel_run *run, const struct bt_kernel_code *entry,
                             const struct bt_launch *launch, const struct bt_slice *slice,
                             void *scratch)
{
    uint64_t groups = launch->group_count[0] * launch->group_count[1] * launch->group_count[2];
    struct bt_slice part = *slice;
    part.first += first_group(run, slice, groups);
    part.first -= part.first >= groups ? groups : 0;
    part.count = BT_MIN(slice->count, groups - part.first);
    uint64_t done = call_kernel(entry, run->args, launch, &part, scratch);
    if (done < part.count || done == slice->count)
        return done;
    part.first = 0;
    part.count = slice->count - done;
    return done + call_kernel(entry, run->args, launch, &part, scratch);
}

static _Thread_local jmp_buf *after_overflow;

static void overflow(void)
{
    longjmp(*after_overflow, 1);
}

/* Generated code holds nothing that would have to be unwound. */
static cl_int call_recursive(struct bt_kernel_run *run, const struct bt_kernel_code *entry,
                             struct bt_launch *launch, struct bt_slice *slice, void *scratch)
{
    jmp_buf here;
    unsigned mode = _mm_getcsr();
    after_overflow = &here;
    launch->overflow = overflow;
    if (setjmp(here) == 0) {
        slice->count = call_in_turn(run, entry, launch, slice, scratch);
        return CL_SUCCESS;
    }
    _mm_setcsr(mode);
    slice->count = 0;
    bt_log("a kernel recursed beyond %d MiB of stack or %d calls", BT_RECURSION_STACK_SIZE >> 20,
           BT_MAX_CALL_DEPTH);
    return CL_OUT_OF_RESOURCES;
}

static cl_int run_groups(struct bt_kernel_run *run, const struct bt_kernel_code *entry,
                         struct bt_slice *slice)
{
    void *scratch = NULL;
    size_t size = bt_scratch_size(entry, &run->launch);
    if (size && !(scratch = bt_scratch_reserve(slice->scratch, size)))
        return CL_OUT_OF_RESOURCES;

    struct bt_printer printer;
    bt_printer_start(&printer, &run->launch, &run->printed);
    cl_int status = CL_SUCCESS;
    if (entry->recurses)
        status = call_recursive(run, entry, &printer.launch, slice, scratch);
    else
        slice->count = call_in_turn(run, entry, &printer.launch, slice, scratch);
    bt_printer_finish(&printer);
    return status;
}

static cl_int run_slice(void *payload, struct bt_slice *slice)
{
    struct bt_kernel_run *run = payload;
    struct bt_code *tuned = run->tuned;
    const struct bt_kernel_code *entry =
        tuned ? atomic_load_explicit(&tuned->entry, memory_order_acquire) : NULL;
    if (entry && (slice->scratch || bt_is_light(entry, &run->launch)))
        return run_groups(run, entry, slice);

    entry = atomic_load_explicit(&run->code->entry, memory_order_acquire);
    if (!tuned || atomic_load_explicit(&tuned->missed_nanoseconds, memory_order_relaxed) >=
                      time_until_hot(tuned))
        return run_groups(run, entry, slice);

    uint64_t start = bt_now();
    cl_int status = run_groups(run, entry, slice);
    uint64_t spent = bt_now() - start;
    uint64_t before =
        atomic_fetch_add_explicit(&tuned->missed_nanoseconds, spent, memory_order_relaxed);
    if (before < time_until_hot(tuned) && before + spent >= time_until_hot(tuned))
        tuned->on_hot(tuned);
    return status;
}

static void restate_progress(const void *payload, uint64_t *done, uint64_t *total)
{
    const struct bt_kernel_run *run = payload;
    if (*total == 0)
        return;
    *done = (unsigned __int128)*done * run->stated_groups / *total;
    *total = run->stated_groups;
}

static bool initialise(const struct bt_code *initialiser, void *program_data, size_t size)
{
    static const atomic_int never;
    const struct bt_kernel_code *entry = initialiser->entry;
    struct bt_launch launch = {.global_size = {1, 1, 1},
                               .group_count = {1, 1, 1},
                               .local_size = {1, 1, 1},
                               .work_dim = 1,
                               .program_data = program_data};
    size_t scratch_size = bt_round_up(bt_scratch_size(entry, &launch) + 1, BT_MAX_ALIGNMENT);
    void *scratch = aligned_alloc(BT_MAX_ALIGNMENT, scratch_size);
    if (!scratch)
        return false;

    memset(program_data, 0, size);
    call_kernel(entry, NULL, &launch, &(struct bt_slice){.count = 1, .stop = &never}, scratch);
    free(scratch);
    return true;
}

const struct bt_kernel_ops bt_cpu_kernel_ops = {
    .identify = bt_cpu_identify,
    .load = bt_cpu_load,
    .unload = bt_cpu_unload,
    .initialise = initialise,
    .choose_group = bt_cpu_choose_group,
    .reshape_group = bt_cpu_reshape_group,
    .launch = &(const struct bt_work){.run = run_slice,
                                      .restate_progress = restate_progress,
                                      .flags = BT_WORK_COUNTS_UNITS},
};
