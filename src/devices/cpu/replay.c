/* A replay goes through the pool in stages of two kinds. A large stage of the recording is *shared*
 * among the workers, in grains of its commands. A row of small ones is a single unit, which one
 * thread runs with no scheduling in between: that is what makes a replay cheap.
 *
 * A stage is small if it is one grain, or has been seen to take less than it would to get help. */
#include "devices/cpu/replay.h"

#include "devices/cpu/run.h"
#include "os/clock.h"
#include "util/atomic.h"

#include <stdlib.h>

enum {
    SMALL_TIME = 8 * BT_MICROSECOND,
    SMALL_STREAK = 3, /* of replays, since running a large stage on one thread would be costly */
    MAX_ROW = 32,     /* stages, after which the pool gets its say */
};

/* Of a stage, at the index of its first command. Replays at the same time may garble it, which can
 * cost only speed. */
struct history {
    _Atomic uint64_t units, time;
    atomic_uint streak; /* for how many replays it has been small, with those units */
};

struct replay {
    const struct bt_recording *recording;
    size_t count;
    atomic_size_t finished; /* commands, of whole stages */

    /* Of the stage under way. */
    bool is_shared;
    _Atomic uint64_t time; /* of its chunks, until that is more than small */
    struct bt_run_state launches;
};

static const struct bt_pool_work *work_of(const struct bt_recorded *command)
{
    return BT_CONTAINER_OF(command->work, const struct bt_pool_work, base);
}

static bool is_launch(const struct bt_recorded *command)
{
    return work_of(command) == &bt_cpu_launch || work_of(command) == &bt_cpu_checked_launch;
}

static uint64_t grain_of(const struct bt_recorded *command)
{
    return BT_MAX(work_of(command)->grain, 1);
}

static uint64_t stage_units(const struct bt_recording *recording, size_t index)
{
    const struct bt_recorded *commands = recording->commands;
    return commands[commands[index].stage_end].first - commands[index].first;
}

/* ---- Which stages are small ---- */

static struct history *history_of(const struct bt_recording *recording, size_t index)
{
    return (struct history *)recording->state + index;
}

static bool is_small(const struct bt_recording *recording, size_t index)
{
    const struct history *history = history_of(recording, index);
    uint64_t units = stage_units(recording, index);
    return units == 1 || (BT_LOAD_RELAXED(&history->streak) >= SMALL_STREAK &&
                          BT_LOAD_RELAXED(&history->units) == units);
}

/* Such a kernel may need another worker to get anywhere. */
static bool may_wait_for_others(const struct bt_recorded *command)
{
    const unsigned both = BT_KERNEL_LOOPS | BT_KERNEL_COMMUNICATES;
    const struct bt_kernel_run *run = command->payload;
    return is_launch(command) && (run->code->routine->info->traits & both) == both;
}

static void note_shared_stage(const struct bt_recording *recording, size_t index, uint64_t time)
{
    struct history *history = history_of(recording, index);
    uint64_t units = stage_units(recording, index);
    bool was_small = time < SMALL_TIME;
    for (size_t i = index; was_small && i < recording->commands[index].stage_end; i++)
        was_small = !may_wait_for_others(&recording->commands[i]);

    unsigned streak =
        BT_LOAD_RELAXED(&history->units) == units ? BT_LOAD_RELAXED(&history->streak) : 0;
    BT_STORE_RELAXED(&history->streak, was_small ? streak + 1 : 0);
    BT_STORE_RELAXED(&history->units, units);
    BT_STORE_RELAXED(&history->time, time);
}

/* ---- Running ---- */

static void begin_stage(struct replay *replay)
{
    BT_STORE_RELAXED(&replay->launches.printed, 0);
    bt_forget_global_accesses(&replay->launches.checks);
}

/* Runs grains of a command, as much as `part` says and likewise lowers. */
static cl_int run_grains(struct replay *replay, const struct bt_recorded *command,
                         struct bt_chunk *part)
{
    if (is_launch(command))
        return bt_cpu_run_groups(command->payload, &replay->launches, part);

    uint64_t grain = grain_of(command), first = part->first * grain;
    uint64_t bytes = BT_MIN(part->count * grain, command->units - first);
    struct bt_chunk piece = {.first = first, .count = bytes, .stop = part->stop};
    cl_int status = work_of(command)->run(command->payload, &piece);
    if (piece.count < bytes)
        part->count = piece.count / grain;
    return status;
}

/* Does between two commands what generated code does in a long loop. */
static bool may_go_on(const struct bt_chunk *chunk)
{
    if (chunk->poll && BT_LOAD_RELAXED(&chunk->poll->word) > 0)
        chunk->poll->answer(chunk->poll);
    return !BT_LOAD_RELAXED(chunk->stop);
}

/* Runs a chunk of the stage that starts with command `index`. */
static cl_int run_in_stage(struct replay *replay, size_t index, struct bt_chunk *chunk)
{
    const struct bt_recorded *commands = replay->recording->commands;
    uint64_t start = commands[index].first + chunk->first, end = start + chunk->count, at = start;
    const struct bt_recorded *command =
        &commands[bt_command_with(replay->recording, at, index, commands[index].stage_end)];

    cl_int status = CL_SUCCESS;
    for (; status == CL_SUCCESS && at < end && at >= command->first && may_go_on(chunk);
         command++) {
        struct bt_chunk part = *chunk;
        part.first = at - command->first;
        part.count = BT_MIN(end, command[1].first) - at;
        status = run_grains(replay, command, &part);
        at += part.count;
    }
    chunk->count = at - start;
    return status;
}

/* Returns where the next starts. Whoever sees the progress also sees what the commands wrote. */
static size_t finish_stage(struct replay *replay, size_t index)
{
    size_t next = replay->recording->commands[index].stage_end;
    atomic_store_explicit(&replay->finished, next, memory_order_release);
    return next;
}

static cl_int run_shared(struct replay *replay, struct bt_chunk *chunk)
{
    uint64_t began = BT_LOAD_RELAXED(&replay->time) < SMALL_TIME ? bt_now() : 0;
    cl_int status = run_in_stage(replay, BT_LOAD_RELAXED(&replay->finished), chunk);
    if (began)
        atomic_fetch_add_explicit(&replay->time, bt_now() - began, memory_order_relaxed);
    return status;
}

/* The row is timed as a whole. If it has become slow, its stages must prove small again. */
static cl_int run_row(struct replay *replay, struct bt_chunk *chunk)
{
    const struct bt_recording *recording = replay->recording;
    size_t start = BT_LOAD_RELAXED(&replay->finished), index = start;
    uint64_t began = 0, usual = 0;
    for (int n = 0; n < MAX_ROW && index < replay->count && is_small(recording, index); n++) {
        struct bt_chunk whole = *chunk;
        uint64_t units = whole.count = stage_units(recording, index);
        if (units > 1) {
            began = began ? began : bt_now();
            usual += BT_LOAD_RELAXED(&history_of(recording, index)->time);
        }
        begin_stage(replay);
        cl_int status = run_in_stage(replay, index, &whole);
        if (status != CL_SUCCESS || whole.count < units) {
            chunk->count = 0;
            return status;
        }
        index = finish_stage(replay, index);
    }
    if (began && bt_now() - began > 2 * (usual + SMALL_TIME))
        for (; start < index; start++)
            BT_STORE_RELAXED(&history_of(recording, start)->streak, 0);
    return CL_SUCCESS;
}

static cl_int run(void *payload, struct bt_chunk *chunk)
{
    struct replay *replay = payload;
    return replay->is_shared ? run_shared(replay, chunk) : run_row(replay, chunk);
}

static uint64_t next_stage(void *payload)
{
    struct replay *replay = payload;
    const struct bt_recording *recording = replay->recording;
    size_t index = BT_LOAD_RELAXED(&replay->finished);
    if (replay->is_shared) {
        note_shared_stage(recording, index, BT_LOAD_RELAXED(&replay->time));
        index = finish_stage(replay, index);
    }
    if (index == replay->count)
        return 0;

    replay->is_shared = !is_small(recording, index);
    BT_STORE_RELAXED(&replay->time, 0);
    begin_stage(replay);
    BT_STORE_RELAXED(&replay->launches.starter, replay->is_shared ? BT_ANY_WORKER : 0);
    return replay->is_shared ? stage_units(recording, index) : 1;
}

static void restate_progress(const void *payload, uint64_t *done, uint64_t *total)
{
    const struct replay *replay = payload;
    *done = replay->finished;
    *total = replay->count;
}

static void finish(void *payload, cl_int status)
{
    bt_check_state_finish(&((struct replay *)payload)->launches.checks, status);
}

static char *fault_text(const void *payload)
{
    return ((const struct replay *)payload)->launches.checks.fault_text;
}

static const struct bt_pool_work work = {
    .base = {BT_WORK_COUNTS_UNITS, finish, restate_progress, fault_text},
    .run = run,
    .next_stage = next_stage};

/* ---- For the core ---- */

static void *open_buffer(BT_UNUSED const struct bt_device *device, size_t capacity)
{
    return calloc(capacity + 1, sizeof(struct history));
}

/* A replay starts with a row, which may be empty. */
static void prepare(struct bt_recording *recording)
{
    recording->units = 1;
    recording->payload_size = sizeof(struct replay);
    recording->may_run_inline = true;
    for (size_t i = 0; i < recording->count; i++) {
        struct bt_recorded *command = &recording->commands[i];
        uint64_t grains = bt_divide_up(command->units, grain_of(command));
        command[1].first = command->first + grains;
        recording->may_run_inline &= grains == 1 && command->stage_end == i + 1 &&
                                     (command->may_run_inline || work_of(command)->may_run_inline);
    }
}

static void begin(const struct bt_recording *recording, void *payload)
{
    *(struct replay *)payload = (struct replay){.recording = recording, .count = recording->count};
}

const struct bt_replay_ops bt_cpu_replay_ops = {open_buffer, free, prepare, begin, &work.base};
