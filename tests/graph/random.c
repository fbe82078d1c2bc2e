/* Seeded random graphs over three executors, with cancels and triggers while they run. What the
 * devices saw is then checked against the contract. */
#include "rig.h"

#include <stdlib.h>

GRAPH_SUITE(random);

enum { ROUNDS = 600, COMMANDS = 40, EVENTS = 3, DEVICES = 3, QUEUES = 5, UNORDERED_QUEUE = 0 };

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("seed %u, command %d: %s", round->seed, index, #condition);             \
    } while (0)

static struct device *devices[DEVICES];
static struct bt_sched_queue *queues[QUEUES];

struct round {
    unsigned seed, state;
    struct bt_node *events[EVENTS];
    int count;
    struct record {
        struct command *command;
        struct spec spec;
        int queue;
        bool was_targeted;
        struct record *cause; /* of a trigger for it that was in time, or NULL */
    } records[COMMANDS];
};

static int pick(struct round *round, int limit)
{
    return rand_r(&round->state) % limit;
}

/* Recent commands are the ones still in flight. */
static struct record *pick_record(struct round *round)
{
    return &round->records[round->count - 1 - pick(round, BT_MIN(round->count, 8))];
}

static void add_command(struct round *round)
{
    static const enum behaviour behaviours[16] = {FAILING, ENDLESS, ENDLESS, MARKER};
    struct record record = {.queue = pick(round, 2) ? 1 : pick(round, QUEUES)};
    struct spec *spec = &record.spec;
    spec->behaviour = behaviours[pick(round, BT_COUNT(behaviours))];
    spec->order = record.queue != UNORDERED_QUEUE ? BT_IN_ORDER
                  : pick(round, 4)                ? BT_UNORDERED
                                                  : pick(round, 4);
    spec->device = pick(round, 8) ? NULL : devices[pick(round, DEVICES)];
    for (int i = 0; i < MAX_WAITS && round->count && !pick(round, 3); i++)
        spec->waits[i] = pick(round, 8) ? &pick_record(round)->command->node
                                        : round->events[pick(round, EVENTS)];
    record.command = submit(queues[record.queue], *spec);
    round->records[round->count++] = record;
}

static void cancel_two(struct round *round)
{
    struct record *pair[] = {pick_record(round), pick_record(round)};
    bt_cancel(LIST(pair[0]->command, pair[1]->command));
    for (int i = 0; i < 2; i++) {
        int index = (int)(pair[i] - round->records);
        pair[i]->was_targeted = true;
        REQUIRE(pair[i]->command->node.status != CL_SUBMITTED);
    }
}

static void cancel_a_queue(struct round *round)
{
    int queue = pick(round, QUEUES);
    cr_assert_eq(bt_cancel_queue(queues[queue]), CL_SUCCESS);
    for (int i = 0; i < round->count; i++)
        round->records[i].was_targeted |= round->records[i].queue == queue;
}

static void add_trigger(struct round *round)
{
    struct record *target = pick_record(round), *cause = pick_record(round);
    cr_assert_eq(bt_cancel_on(LIST(target->command), &cause->command->node), CL_SUCCESS);
    target->was_targeted = true;
    if (cause->spec.behaviour != MARKER && !cause->command->over_at)
        target->cause = cause;
}

static void disturb(struct round *round)
{
    switch (pick(round, 40)) {
    case 0: cancel_a_queue(round); break;
    case 1 ... 3: cancel_two(round); break;
    case 4 ... 6: add_trigger(round); break;
    case 7 ... 9:
        bt_external_end(round->events[pick(round, EVENTS)], pick(round, 4) ? CL_COMPLETE : -1);
        break;
    case 10 ... 19: pick_record(round)->command->may_end = true; break;
    case 20 ... 23: set_silent(devices[pick(round, DEVICES)], pick(round, 3) == 0); break;
    case 24 ... 27: usleep(30); break;
    default: break;
    }
}

static bool follows_in_queue(const struct record *later, const struct record *earlier)
{
    return earlier < later && earlier->queue == later->queue &&
           (later->spec.order & BT_FOLLOWS_ALL || earlier->spec.order == BT_IN_ORDER);
}

static void check_sources(const struct round *round, int index)
{
    const struct record *record = &round->records[index];
    const struct command *command = record->command;
    for (const struct record *earlier = round->records; earlier != record; earlier++) {
        bool is_source = follows_in_queue(record, earlier);
        for (int i = 0; i < MAX_WAITS; i++)
            is_source |= record->spec.waits[i] == &earlier->command->node;
        if (!is_source || !command->runs || !earlier->command->runs)
            continue;
        REQUIRE(earlier->command->over_at < command->began_at);
        /* One that is unblocked during its own submission has one time for both. */
        uint64_t ended = earlier->command->node.times.ended;
        REQUIRE(ended <= command->node.times.unblocked ||
                command->node.times.unblocked == command->node.times.submitted);
    }
}

static void check(const struct round *round, int index)
{
    const struct record *record = &round->records[index];
    const struct command *command = record->command;
    const struct bt_node *node = &command->node;
    bool sources_completed = true;
    for (int i = 0; i < MAX_WAITS && record->spec.waits[i]; i++)
        sources_completed &= record->spec.waits[i]->status == CL_COMPLETE;

    REQUIRE(bt_node_has_ended(node) && command->finishes == 1);
    REQUIRE(command->runs == node->started);
    REQUIRE(command->ran_whole == (node->status == CL_COMPLETE) || command->behaviour == MARKER);
    REQUIRE(sources_completed || (!command->runs && node->status < 0));
    if (sources_completed && !record->was_targeted)
        REQUIRE(node->status == (command->behaviour == FAILING ? FAILURE : CL_COMPLETE));
    if (command->runs)
        REQUIRE(node->times.submitted <= node->times.unblocked &&
                node->times.unblocked <= node->times.started &&
                node->times.started <= node->times.ended);
    check_sources(round, index);

    /* With other blockers too, it is not the trigger's end that unblocks a command. */
    if (record->cause && record->cause + 1 == record && follows_in_queue(record, record->cause) &&
        record->cause->spec.order == BT_IN_ORDER && record->spec.order == BT_IN_ORDER &&
        !record->spec.waits[0] && record->cause->command->ran_whole)
        REQUIRE(!command->runs);
}

static void play(struct round *round)
{
    for (int i = 0; i < EVENTS; i++)
        round->events[i] = bt_external_new();
    while (round->count < COMMANDS) {
        add_command(round);
        disturb(round);
    }

    for (int i = 0; i < DEVICES; i++)
        set_silent(devices[i], false);
    for (int i = 0; i < EVENTS; i++)
        bt_external_end(round->events[i], CL_COMPLETE);
    for (int i = 0; i < COMMANDS; i++) {
        round->records[i].command->may_end = true;
        if (!pick(round, 10))
            cancel_two(round);
    }
    for (int i = 0; i < QUEUES; i++)
        bt_sched_queue_finish(queues[i]);
}

Test(random, graphs_keep_the_contract)
{
    devices[0] = new_device(6);
    devices[1] = new_device(1);
    devices[2] = new_device(PLAIN);
    for (int i = 0; i < QUEUES; i++)
        queues[i] = new_queue(devices[BT_MAX(i - 2, 0)], i % BT_PRIORITIES);

    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        struct round round = {.seed = seed, .state = seed};
        play(&round);
        for (int i = 0; i < COMMANDS; i++)
            check(&round, i);
        for (int i = 0; i < EVENTS; i++)
            bt_node_release(round.events[i]);
        release_commands();
    }
}
