#include "devices/cpu/run.h"

#include "devices/cpu/code/history.h"
#include "devices/cpu/printer.h"
#include "os/clock.h"
#include "util/log.h"

#include <pmmintrin.h>
#include <setjmp.h>

_Static_assert(offsetof(struct bt_poll, answer) == offsetof(struct bt_kernel_poll, answer), "poll");

static uint64_t call_kernel(const struct bt_kernel_code *entry, const void *args,
                            const struct bt_launch *launch, const struct bt_chunk *chunk,
                            void *scratch)
{
    /* The command's own word is never positive, so it needs nothing behind it. */
    const void *stop = chunk->poll ? (const void *)chunk->poll : chunk->stop;
    if (!entry->flush_denormals)
        return entry->run(args, launch, chunk->first, chunk->count, scratch, stop);

    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    uint64_t done = entry->run(args, launch, chunk->first, chunk->count, scratch, stop);
    _mm_setcsr(mode);
    return done;
}

/* Whichever worker starts a launch takes its lowest units. Turning the groups round by that
 * worker's index gives each worker the same part of the range in one launch after another, and so
 * the data that is still in its cache. */
static uint64_t first_group(struct bt_run_state *state, const struct bt_chunk *chunk,
                            uint64_t groups)
{
    unsigned starter = atomic_load_explicit(&state->starter, memory_order_relaxed);
    if (starter == BT_ANY_WORKER &&
        atomic_compare_exchange_strong(&state->starter, &starter, chunk->worker))
        starter = chunk->worker;
    return starter ? groups / chunk->worker_count * starter : 0;
}

/* Returns how many groups it finished. */
static uint64_t call_in_turn(const struct bt_kernel_run *run, struct bt_run_state *state,
                             const struct bt_kernel_code *entry, const struct bt_launch *launch,
                             const struct bt_chunk *chunk, void *scratch)
{
    uint64_t groups = launch->group_count[0] * launch->group_count[1] * launch->group_count[2];
    struct bt_chunk part = *chunk;
    part.first += run->keeps_order ? 0 : first_group(state, chunk, groups);
    part.first -= part.first >= groups ? groups : 0;
    part.count = BT_MIN(chunk->count, groups - part.first);
    uint64_t done = call_kernel(entry, run->args, launch, &part, scratch);
    if (done < part.count || done == chunk->count)
        return done;
    part.first = 0;
    part.count = chunk->count - done;
    return done + call_kernel(entry, run->args, launch, &part, scratch);
}

static _Thread_local jmp_buf *after_overflow;

static void overflow(void)
{
    bt_log("a kernel recursed beyond %d MiB of stack or %d calls", BT_RECURSION_STACK_SIZE >> 20,
           BT_MAX_CALL_DEPTH);
    longjmp(*after_overflow, CL_OUT_OF_RESOURCES);
}

/* For code that may fail, and then leaves by a jump. It holds nothing that would have to be
 * unwound. */
static cl_int call_fallible(const struct bt_kernel_run *run, struct bt_run_state *state,
                            const struct bt_kernel_code *entry, struct bt_launch *launch,
                            struct bt_chunk *chunk, void *scratch)
{
    jmp_buf here;
    unsigned mode = _mm_getcsr();
    struct bt_checker checker = {.routine = run->code->routine,
                                 .code = entry,
                                 .launch = launch,
                                 .args = run->args,
                                 .state = &state->checks,
                                 .leave = &here};
    bt_checker_start(&checker, scratch);
    after_overflow = &here;
    launch->overflow = overflow;
    launch->checks = &checker.checks;
    cl_int status = setjmp(here);
    if (status == CL_SUCCESS) {
        chunk->count = call_in_turn(run, state, entry, launch, chunk, scratch);
        return CL_SUCCESS;
    }
    _mm_setcsr(mode);
    chunk->count = 0;
    return status;
}

static cl_int run_groups(const struct bt_kernel_run *run, struct bt_run_state *state,
                         const struct bt_kernel_code *entry, struct bt_chunk *chunk)
{
    void *scratch = NULL;
    size_t size = bt_scratch_size(entry, &run->launch);
    if (entry->is_checked)
        size += bt_shadow_size(entry, &run->launch);
    if (size && !(scratch = bt_scratch_reserve(chunk->scratch, size)))
        return CL_OUT_OF_RESOURCES;

    struct bt_printer printer;
    bt_printer_start(&printer, &run->launch, &state->printed);
    cl_int status = CL_SUCCESS;
    if (entry->recurses || entry->is_checked)
        status = call_fallible(run, state, entry, &printer.launch, chunk, scratch);
    else
        chunk->count = call_in_turn(run, state, entry, &printer.launch, chunk, scratch);
    bt_printer_finish(&printer);
    return status;
}

cl_int bt_cpu_run_groups(const struct bt_kernel_run *run, struct bt_run_state *state,
                         struct bt_chunk *chunk)
{
    struct bt_code_variant *specialised = run->specialised;
    const struct bt_kernel_code *entry = specialised ? bt_loaded(specialised) : NULL;
    if (entry && (chunk->scratch || bt_is_light(entry, &run->launch)))
        return run_groups(run, state, entry, chunk);

    entry = bt_loaded(run->code);
    if (!specialised || !bt_variant_is_cold(specialised))
        return run_groups(run, state, entry, chunk);

    uint64_t start = bt_now();
    cl_int status = run_groups(run, state, entry, chunk);
    if (bt_variant_add_missed_time(specialised, bt_now() - start))
        bt_note_hot(specialised);
    return status;
}

static cl_int run_chunk(void *payload, struct bt_chunk *chunk)
{
    struct bt_kernel_run *run = payload;
    return bt_cpu_run_groups(run, &run->state, chunk);
}

static void restate_progress(const void *payload, uint64_t *done, uint64_t *total)
{
    if (*total)
        bt_restate_groups(((const struct bt_kernel_run *)payload)->stated_groups, done, total);
}

const struct bt_pool_work bt_cpu_launch = {
    .base = {.flags = BT_WORK_COUNTS_UNITS, .restate_progress = restate_progress},
    .run = run_chunk};

static void finish_checks(void *payload, cl_int status)
{
    bt_check_state_finish(&((struct bt_kernel_run *)payload)->state.checks, status);
}

static char *fault_text(const void *payload)
{
    return ((const struct bt_kernel_run *)payload)->state.checks.fault_text;
}

const struct bt_pool_work bt_cpu_checked_launch = {
    .base = {BT_WORK_COUNTS_UNITS, finish_checks, restate_progress, fault_text}, .run = run_chunk};
