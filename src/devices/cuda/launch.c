#include "devices/cuda/launch.h"

#include "devices/cuda/group_size.h"
#include "devices/cuda/printer.h"
#include "os/clock.h"
#include "util/atomic.h"

#include <string.h>

enum {
    MAX_GRID = 1 << 17, /* blocks: even those that are halted take their time to start */
    MAX_GRID_SIDE = 65535,
    MAX_RESIDENT_BLOCKS = 32,        /* on a multiprocessor */
    MAX_REPORTING_THREADS = 1 << 15, /* whose warps all add to one counter */
};

/* In nanoseconds, unless they say otherwise. They need only be about right. */
enum {
    START_TIME = 2000,
    PICOSECONDS_PER_HALTED_BLOCK = 650,
    INSTRUCTION_LATENCY = 4,
    INSTRUCTIONS_PER_NANOSECOND = 32, /* of a multiprocessor's threads together */
    MAX_BRIEF_TIME = 50000,
    NEW_KERNEL_TIME = BT_SECOND,
};

/* ---- At the enqueue ---- */

static uint32_t items_in(const uint32_t size[3])
{
    return size[0] * size[1] * size[2];
}

/* Less than a warp wastes the rest of it. A kernel that waits for other groups keeps its own. */
static void reshape_groups(const struct bt_launch_request *request, uint32_t local_size[3])
{
    const struct bt_kernel_info *info = request->routine->info;
    if (request->group_count == 1 || items_in(local_size) >= BT_WARP_SIZE || bt_sees_groups(info) ||
        info->traits & BT_KERNEL_COMMUNICATES)
        return;
    struct bt_range range = *request->range;
    bt_gpu_choose_local_size(request->device, request->routine, false, &range);
    if (bt_count_groups(range.global_size, range.local_size))
        memcpy(local_size, range.local_size, sizeof range.local_size);
}

/* Merely to run work-items together, the threads must still fill the GPU twice. Where that saves
 * work, filling half of it will do. Their local memory must not keep them from either. */
static uint64_t ways_to_coarsen(const struct bt_launch_request *request,
                                const struct bt_gpu_run *run)
{
    const struct bt_gpu *gpu = bt_gpu_of(request->device);
    const struct bt_kernel_info *info = request->routine->info;
    const uint64_t *along = run->launch.group_count;
    bool is_wide = along[0] >= 4, is_high = along[1] >= 4;
    if (!is_wide && !is_high)
        return 0;

    uint64_t blocks = gpu->threads_per_multiprocessor /
                      bt_round_up(items_in(run->launch.local_size), BT_WARP_SIZE);
    uint64_t fills = run->groups / (blocks * gpu->multiprocessors);
    uint64_t local_bytes =
        bt_round_up(info->local_bytes, BT_MAX_ALIGNMENT) + request->local_arg_bytes;
    uint64_t groups_that_fit = gpu->max_shared_bytes / 2 / BT_MAX(local_bytes, 1);
    uint64_t half = bt_divide_up(blocks, 2), ways = 0;
    if (fills >= 2 * 4 && groups_that_fit >= 4 * blocks)
        ways |= BT_VARIANT_COARSE | (is_wide ? 0 : BT_VARIANT_NARROW);
    if (is_wide && is_high && fills >= 4 / 2 && groups_that_fit >= 4 * half)
        ways |= BT_VARIANT_TILES_OF_4;
    if (is_wide && is_high && fills >= 8 / 2 && groups_that_fit >= 8 * half)
        ways |= BT_VARIANT_TILES_OF_8;
    return ways;
}

/* General code may take twice as long, and the host has cores to spare. So a large launch has its
 * own generated at once. While the kernel is new, it even waits for that, unless the code would
 * have to wait for running kernels in turn. */
static struct bt_code_variant *variant_to_start_with(struct bt_gpu *gpu,
                                                     struct bt_code_variant *general,
                                                     const struct bt_gpu_run *run, bool is_large)
{
    struct bt_code_variant *specialised = run->specialised;
    struct bt_code_variant *first = bt_first_variant(general, specialised, is_large);
    if (first == specialised || !specialised || !is_large || bt_loaded(specialised))
        return first;
    if (bt_now() < run->new_until && bt_exclusive_is_idle(&gpu->exclusive))
        return specialised;
    bt_variant_add_missed_time(specialised, BT_SECOND);
    return first;
}

cl_int bt_gpu_plan_launch(const struct bt_launch_request *request, struct bt_launch_plan *plan,
                          void *header)
{
    const struct bt_range *range = request->range;
    struct bt_gpu_run *run = header;
    struct bt_gpu_launch *launch = &run->launch;
    *run = (struct bt_gpu_run){.stated_groups = request->group_count,
                               .groups = 1,
                               .stays_on_device = request->memory_facts & BT_VARIANT_OWN_BUFFERS,
                               .launch.local_arg_bytes = request->local_arg_bytes,
                               .launch.work_dim = range->dimensions};
    memcpy(launch->global_size, range->global_size, sizeof launch->global_size);
    memcpy(launch->global_offset, range->offset, sizeof launch->global_offset);
    memcpy(launch->local_size, range->local_size, sizeof launch->local_size);
    reshape_groups(request, launch->local_size);
    for (int i = 0; i < 3; i++)
        run->groups *= launch->group_count[i] =
            bt_groups_along(launch->global_size[i], launch->local_size[i]);

    struct bt_code_variant *general = bt_general_variant(request);
    if (!general)
        return CL_OUT_OF_HOST_MEMORY;
    bool is_large = bt_is_large_range(range);
    bool loops = request->routine->info->traits & BT_KERNEL_LOOPS;
    if (is_large || loops)
        run->specialised = bt_specialised_variant(
            general, request, launch->local_size,
            (request->memory_facts & ~BT_VARIANT_CACHED_BUFFERS) | ways_to_coarsen(request, run));
    bool is_first = !BT_LOAD_RELAXED(&general->first_launched);
    if (is_first)
        BT_STORE_RELAXED(&general->first_launched, bt_now());
    run->new_until = BT_LOAD_RELAXED(&general->first_launched) + NEW_KERNEL_TIME;
    run->variant = variant_to_start_with(bt_gpu_of(request->device), general, run, is_large);
    plan->units = run->groups;
    cl_int err = bt_loaded(run->variant)
                     ? CL_SUCCESS
                     : bt_variant_request(run->variant, BT_AWAITED, &plan->prerequisite);

    /* It may run for ever, and no code can be loaded while it does. */
    if (is_first && loops && bt_is_short_program(request->routine->executable)) {
        if (run->specialised)
            bt_variant_request(run->specialised, BT_WORTHWHILE, NULL);
        bt_variants_expect_all(request->routine->executable);
    }
    return err;
}

/* ---- Grids ---- */

/* All blocks of a grid have one size. So a range has up to eight parts: along each dimension, its
 * full groups or its short one. Returns the part with group `*first`, and counts that from there.
 */
static struct bt_box part_with(const struct bt_gpu_launch *launch, uint64_t *first,
                               unsigned block[3])
{
    for (unsigned short_sides = 0;; short_sides++) {
        struct bt_box part;
        for (int i = 0; i < 3; i++) {
            uint64_t full = launch->global_size[i] / launch->local_size[i];
            unsigned rest = launch->global_size[i] % launch->local_size[i];
            bool is_short = short_sides >> i & 1;
            part.start[i] = is_short ? full : 0;
            part.size[i] = is_short ? rest > 0 : full;
            block[i] = is_short ? rest : launch->local_size[i];
        }
        if (*first < bt_box_volume(&part))
            return part;
        *first -= bt_box_volume(&part);
    }
}

static void plan_grid(struct bt_gpu_run *run, const struct bt_gpu_code *code,
                      struct bt_gpu_step *step)
{
    struct bt_gpu_launch *launch = &run->launch;
    struct bt_cu_kernel *kernel = &step->kernel;
    struct bt_box part = {0};
    uint64_t first = step->first;
    memcpy(part.size, launch->group_count, sizeof part.size);
    memcpy(kernel->block, launch->local_size, sizeof kernel->block);
    if (bt_sees_groups(run->variant->routine->info))
        part = part_with(launch, &first, kernel->block);

    struct bt_box box =
        bt_next_box(part.size, first, (uint64_t)MAX_GRID * bt_items_per_thread(code), MAX_GRID_SIDE,
                    MAX_GRID_SIDE);
    step->count = bt_box_volume(&box);
    for (int i = 0; i < 3; i++) {
        launch->first_group[i] = part.start[i] + box.start[i];
        uint64_t before = launch->first_group[i] * launch->local_size[i];
        launch->first_id[i] = launch->global_offset[i] + before;
        launch->extent[i] = BT_MIN(launch->global_size[i] - before, box.size[i] * kernel->block[i]);
        kernel->grid[i] = bt_divide_up(box.size[i], i < 2 ? code->items[i] : 1);
    }
}

/* UINT64_MAX if there is no bound. */
static uint64_t longest_time(const struct bt_gpu *gpu, const struct bt_gpu_code *code,
                             uint64_t threads)
{
    size_t in_all = bt_saturating_mad(threads, code->max_work, 0);
    if (in_all == SIZE_MAX)
        return UINT64_MAX;
    uint64_t rate = (uint64_t)gpu->multiprocessors * INSTRUCTIONS_PER_NANOSECOND;
    return START_TIME + BT_MAX(code->max_work * INSTRUCTION_LATENCY, in_all / rate);
}

static void plan_step(void *payload, const struct bt_gpu_channel *channel, struct bt_gpu_step *step)
{
    const struct bt_gpu *gpu = channel->gpu;
    struct bt_gpu_run *run = payload;
    const struct bt_gpu_function *function = bt_gpu_function_of(run);
    const struct bt_gpu_code *code = &function->about;
    const struct bt_gpu_program *program = run->variant->routine->executable->code;
    run->launch.program_data = program->data.address;
    step->parameter = &run->launch;
    step->kernel.function = function->handle;
    step->kernel.shared_bytes =
        code->shared_bytes + bt_items_per_thread(code) * run->launch.local_arg_bytes;
    plan_grid(run, code, step);

    /* Judged by the whole launch, so that all its steps are of one kind. */
    uint32_t threads = bt_round_up(items_in(run->launch.local_size), BT_WARP_SIZE);
    uint64_t all_blocks = bt_divide_up(run->groups, bt_items_per_thread(code));
    uint64_t bound = longest_time(gpu, code, bt_saturating_mad(all_blocks, threads, 0));
    step->is_solitary = bt_is_solitary(code);
    step->kind = bound <= MAX_BRIEF_TIME && !step->is_solitary ? BT_BRIEF_LAUNCH : BT_LONG_LAUNCH;

    step->may_overlap = step->kind == BT_BRIEF_LAUNCH && code->may_overlap;
    step->can_report = step->kind == BT_BRIEF_LAUNCH && code->can_report && run->stays_on_device &&
                       step->count == run->groups && all_blocks * threads <= MAX_REPORTING_THREADS;

    uint64_t drain = START_TIME + items_in(step->kernel.grid) * PICOSECONDS_PER_HALTED_BLOCK / 1000;
    uint64_t usual = step->count * BT_LOAD_RELAXED(&function->picoseconds_per_block) / 1000;
    step->delay = step->kind == BT_BRIEF_LAUNCH ? bound : drain;
    step->duration = BT_MAX(step->delay, usual);
    step->is_guess = step->kind == BT_LONG_LAUNCH && usual == 0;
    step->awaits_code = step->is_guess && code->max_work == UINT64_MAX &&
                        *bt_gpu_code_ops.pending && bt_now() < run->new_until;
    step->resident_blocks = gpu->multiprocessors *
                            BT_MIN(gpu->threads_per_multiprocessor / threads, MAX_RESIDENT_BLOCKS);
}

static bt_cu_result prepare_step(void *payload, struct bt_gpu_channel *channel,
                                 const struct bt_gpu_step *step)
{
    bool starts_printing = step->first == 0 && bt_gpu_function_of(payload)->about.prints;
    return starts_printing ? bt_gpu_begin_printing(channel) : BT_CU_SUCCESS;
}

static void conclude(void *payload, struct bt_gpu_channel *channel, cl_int status)
{
    bt_gpu_print(channel);
    ((struct bt_gpu_run *)payload)->fault_text = bt_gpu_take_fault(channel, status);
}

static char *fault_text(const void *payload)
{
    return ((const struct bt_gpu_run *)payload)->fault_text;
}

void bt_gpu_note_missed_time(const struct bt_gpu_run *run, uint64_t duration)
{
    if (run->specialised && !bt_loaded(run->specialised) && bt_variant_is_cold(run->specialised))
        bt_variant_add_missed_time(run->specialised, duration);
}

static void note_duration(void *payload, uint64_t duration)
{
    struct bt_gpu_run *run = payload;
    BT_STORE_RELAXED(&bt_gpu_function_of(run)->picoseconds_per_block,
                     duration * 1000 / run->groups);
    bt_gpu_note_missed_time(run, duration);
}

static void restate_progress(const void *payload, uint64_t *done, uint64_t *total)
{
    if (*total)
        bt_restate_groups(((const struct bt_gpu_run *)payload)->stated_groups, done, total);
}

const struct bt_gpu_work bt_gpu_launch_work = {.base = {.flags = BT_WORK_COUNTS_UNITS,
                                                        .restate_progress = restate_progress,
                                                        .fault_text = fault_text},
                                               .plan = plan_step,
                                               .issue = prepare_step,
                                               .conclude = conclude,
                                               .note_duration = note_duration};
