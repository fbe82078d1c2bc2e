/* A replay's units are those of its commands, one after another. Each of its steps is a graph of
 * launches, or else a step of one command. All have the replay's ticket, so the stop that halts one
 * launch halts those behind it. */
#include "devices/cuda/replay.h"

#include "devices/cuda/graph.h"
#include "devices/cuda/printer.h"

#include <string.h>

/* Guarded by the stream's lock, but for what progress reads, which is immutable. */
struct replay {
    const struct bt_recording *recording;
    size_t count;
    struct bt_gpu_run *room; /* for a copy of a launch's payload, which planning writes */
    bool prints, is_solitary;
    char *fault_text;

    /* The step that has been planned: its first command, and the size of its graph or else 0. */
    size_t index, graph_size;
    struct bt_gpu_step inner; /* without a graph: as that command sees it */

    uint64_t ends[]; /* of each command's units */
};

static const struct bt_gpu_work *work_of(const struct bt_recorded *command)
{
    return BT_CONTAINER_OF(command->work, struct bt_gpu_work, base);
}

static bool is_launch(const struct bt_recorded *command)
{
    return work_of(command) == &bt_gpu_launch_work;
}

/* A stream has one buffer for printf, so a replay that uses it is solitary from start to end. */
static void survey(struct replay *replay)
{
    for (size_t i = 0; i < replay->count; i++) {
        const struct bt_recorded *command = &replay->recording->commands[i];
        if (!is_launch(command))
            continue;
        const struct bt_gpu_code *code = &bt_gpu_function_of(command->payload)->about;
        replay->prints |= code->prints;
        replay->is_solitary |= bt_is_solitary(code);
    }
}

static void plan_part_of_command(struct replay *replay, const struct bt_gpu_channel *channel,
                                 struct bt_gpu_step *step)
{
    const struct bt_recorded *command = &replay->recording->commands[replay->index];
    void *payload = is_launch(command)
                        ? memcpy(replay->room, command->payload, command->payload_size)
                        : command->payload;
    replay->inner = (struct bt_gpu_step){.first = step->first - command->first};
    work_of(command)->plan(payload, channel, &replay->inner);

    *step = replay->inner;
    step->first += command->first;
    step->can_report &= replay->count == 1; /* a ticket reports once */
    step->follows_own_steps = step->kind == BT_HOST_TRANSFER && replay->inner.first == 0;
}

static void plan(void *payload, const struct bt_gpu_channel *channel, struct bt_gpu_step *step)
{
    struct replay *replay = payload;
    const struct bt_recording *recording = replay->recording;
    if (step->first == 0)
        survey(replay);

    replay->index = bt_command_with(recording, step->first, 0, replay->count);
    replay->graph_size =
        step->first == recording->commands[replay->index].first
            ? bt_gpu_plan_graph(recording, replay->index, channel, replay->room, step)
            : 0;
    if (!replay->graph_size)
        plan_part_of_command(replay, channel, step);
    step->is_solitary = replay->is_solitary;
}

static bt_cu_result issue(void *payload, struct bt_gpu_channel *channel,
                          const struct bt_gpu_step *step)
{
    struct replay *replay = payload;
    const struct bt_recorded *command = &replay->recording->commands[replay->index];
    bt_cu_result result =
        step->first == 0 && replay->prints ? bt_gpu_begin_printing(channel) : BT_CU_SUCCESS;
    if (result != BT_CU_SUCCESS)
        return result;
    if (replay->graph_size)
        return bt_gpu_launch_graph(replay->recording, replay->index, replay->graph_size, channel,
                                   replay->room, step->ticket);
    return is_launch(command) ? BT_CU_SUCCESS
                              : work_of(command)->issue(command->payload, channel, &replay->inner);
}

static void conclude(void *payload, struct bt_gpu_channel *channel, cl_int status)
{
    bt_gpu_print(channel);
    ((struct replay *)payload)->fault_text = bt_gpu_take_fault(channel, status);
}

static char *fault_text(const void *payload)
{
    return ((const struct replay *)payload)->fault_text;
}

/* Nothing tells the commands' times apart, so each gets an equal share. */
static void note_duration(void *payload, uint64_t duration)
{
    const struct replay *replay = payload;
    uint64_t share = duration / replay->count;
    for (size_t i = 0; i < replay->count; i++)
        if (is_launch(&replay->recording->commands[i]))
            bt_gpu_note_missed_time(replay->recording->commands[i].payload, share);
}

static void restate_progress(const void *payload, uint64_t *done, uint64_t *total)
{
    const struct replay *replay = payload;
    size_t finished = 0;
    while (finished < replay->count && replay->ends[finished] <= *done)
        finished++;
    *done = finished;
    *total = replay->count;
}

static const struct bt_gpu_work work = {.base = {.flags = BT_WORK_COUNTS_UNITS,
                                                 .restate_progress = restate_progress,
                                                 .fault_text = fault_text},
                                        .plan = plan,
                                        .issue = issue,
                                        .conclude = conclude,
                                        .note_duration = note_duration};

/* ---- For the core ---- */

static size_t offset_of_room(size_t count)
{
    return bt_round_up(sizeof(struct replay) + count * sizeof(uint64_t), BT_ARG_ALIGNMENT);
}

static void prepare(struct bt_recording *recording)
{
    size_t room = 0;
    for (size_t i = 0; i < recording->count; i++) {
        struct bt_recorded *command = &recording->commands[i];
        recording->units = command[1].first = command->first + command->units;
        room = BT_MAX(room, command->payload_size);
    }
    recording->payload_size = offset_of_room(recording->count) + room;
}

static void begin(const struct bt_recording *recording, void *payload)
{
    struct replay *replay = payload;
    *replay = (struct replay){.recording = recording,
                              .count = recording->count,
                              .room = (void *)((char *)payload + offset_of_room(recording->count))};
    for (size_t i = 0; i < recording->count; i++)
        replay->ends[i] = recording->commands[i + 1].first;
}

const struct bt_replay_ops bt_gpu_replay_ops = {bt_gpu_graphs_open, bt_gpu_graphs_close, prepare,
                                                begin, &work.base};
