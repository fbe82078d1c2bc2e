/* A replay of a command buffer is one command, to the queue and to cl_ext_sched. */
#include "rig.h"
#include "support/recording.h"

#include <string.h>

SCHED_SUITE(replays);

static const char source[] = SOURCE(
    kernel void mix(global uint *to, global const uint *from, uint salt) {
        size_t i = get_global_id(0);
        to[i] = to[i] * 3 + from[i] + salt;
    }
    kernel void spin(volatile global uint *zero, int is_endless) {
        while (is_endless && !*zero) {}
    }
);

/* ---- One that runs for ever, between two that count ---- */

struct endless {
    cl_command_buffer_khr buffer;
    cl_mutable_command_khr spin;
    cl_mem before, after;
};

static cl_uint first_of(cl_mem memory)
{
    cl_uint word;
    read_buffer(memory, &word, sizeof word);
    return word;
}

static struct endless record_endless(cl_command_queue queue, size_t items)
{
    cl_program program = build_program(source, "");
    cl_kernel mix = make_kernel(program, "mix"), spin = make_kernel(program, "spin");
    cl_mem zero = make_buffer(sizeof(cl_uint), NULL);
    struct endless endless = {make_command_buffer(queue), NULL, make_buffer(sizeof(cl_uint), NULL),
                              make_buffer(sizeof(cl_uint), &(cl_uint){9})};
    CL_OK(RECORD(clCommandFillBufferKHR, endless.buffer, endless.before, &(cl_uint){1}, 4, 0, 4));
    SET_ARGS(spin, ARG(zero), ARG(1));
    endless.spin = record_launch(endless.buffer, spin, items, 1);
    SET_ARGS(mix, ARG(endless.after), ARG(zero), ARG(1));
    record_launch(endless.buffer, mix, 1, 1);
    CL_OK(RECORD(clCommandCopyBufferKHR, endless.buffer, endless.before, endless.after, 0, 0, 4));
    finalize(endless.buffer);
    return endless;
}

static cl_event start(cl_command_buffer_khr buffer, cl_command_queue queue)
{
    cl_event event = replay(buffer, queue, NULL);
    AWAIT(progress_of(event).done == 1);
    ASSERT_STATUS(event, CL_RUNNING);
    return event;
}

Test(replays, a_cancel_stops_the_running_command_and_skips_the_rest)
{
    for (size_t items = 1; items <= 4; items *= 4) {
        struct endless endless = record_endless(cl.queue, items);
        cl_event running = start(endless.buffer, NULL);
        cl_event dependant = replay(endless.buffer, NULL, running);
        CL_OK(clCancelEvent(running));
        ASSERT_ENDS(running, CL_CANCELLED_EXT);
        ASSERT_ENDS(dependant, CL_CANCELLED_EXT);
        cr_assert(progress_of(running).done == 1 && progress_of(running).total == 4);
        cr_assert(first_of(endless.before) == 1 && first_of(endless.after) == 9);

        update_argument(endless.buffer, endless.spin, 1, (struct argument)ARG(0));
        cl_event whole = replay(endless.buffer, NULL, NULL);
        ASSERT_ENDS(whole, CL_COMPLETE);
        cr_assert(progress_of(whole).done == 4 && first_of(endless.after) == 1);
    }
}

Test(replays, those_of_one_buffer_run_at_once_and_end_by_their_queue_or_trigger)
{
    cl_command_queue own = make_queue(0), other = make_queue(CL_QUEUE_PROFILING_ENABLE);
    struct endless endless = record_endless(own, 1);
    cl_event first = start(endless.buffer, NULL), queued = replay(endless.buffer, NULL, NULL);
    cl_event second = is_on_test_device() && !is_on_gpu() ? replay(endless.buffer, other, NULL)
                                                          : start(endless.buffer, other);
    CL_OK(clCancelCommandQueue(own));
    ASSERT_ENDS(first, CL_CANCELLED_EXT);
    ASSERT_STATUS(queued, CL_CANCELLED_EXT);
    cr_assert_eq(progress_of(queued).done, 0);
    cr_assert(stays_pending(second));
    CL_OK(clCancelEventsOn(1, &second, make_timer(MILLISECOND)));
    ASSERT_ENDS(second, CL_CANCELLED_EXT);
}

Test(replays, one_of_a_low_priority_gives_way)
{
    ONLY_ON_CPU("another device does not pre-empt a kernel");
    struct endless endless = record_endless(cl.queue, WORKERS);
    cl_event load =
        start(endless.buffer, make_hinted_queue(CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR));
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
    CL_OK(clCancelEvent(load));
    ASSERT_ENDS(load, CL_CANCELLED_EXT);
}

/* The first kernel ends only once the second has run. */
Test(replays, independent_commands_run_side_by_side)
{
    ONLY_ON_CPU("a stream runs one command at a time");
    cl_program program = build_program(source, "");
    cl_kernel mix = make_kernel(program, "mix"), spin = make_kernel(program, "spin");
    cl_mem flag = make_buffer(sizeof(cl_uint), NULL);
    cl_command_buffer_khr buffer = make_command_buffer(make_unordered_queue());
    SET_ARGS(spin, ARG(flag), ARG(1));
    SET_ARGS(mix, ARG(flag), ARG(flag), ARG(1));
    record_launch(buffer, spin, 1, 1);
    record_launch(buffer, mix, 1, 1);
    finalize(buffer);
    ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);
}

/* ---- Seeded random buffers, against running their commands one by one ---- */

enum { ARRAYS = 4, WORDS = 64, GROUP = 16, COMMANDS = 40, SEEDS = 6, ROUNDS = 10 };

struct command {
    enum { MIX, COPY, FILL, SPIN } kind;
    unsigned to, from, words;
    cl_uint salt;
    cl_sync_point_khr point;
    cl_mutable_command_khr handle;
};

struct trial {
    uint64_t seed;
    bool is_ordered;
    cl_kernel mix, spin;
    cl_mem arrays[ARRAYS], zero;
    cl_command_buffer_khr buffer;
    struct command commands[COMMANDS];
    unsigned spin_at;
    cl_uint expected[ARRAYS][WORDS];
};

static unsigned below(struct trial *trial, unsigned limit)
{
    return next_random(&trial->seed) % limit;
}

static void model(struct trial *trial, unsigned from, unsigned to)
{
    for (const struct command *c = trial->commands + from; c < trial->commands + to; c++) {
        for (unsigned i = 0; c->kind != SPIN && i < c->words; i++) {
            cl_uint *word = &trial->expected[c->to][i], other = trial->expected[c->from][i];
            *word = c->kind == MIX    ? *word * 3 + other + c->salt
                    : c->kind == COPY ? other
                                      : c->salt;
        }
    }
}

/* Out of order, a command waits for just those that it conflicts with, or a barrier does. */
static cl_uint find_waits(struct trial *trial, const struct command *command,
                          cl_sync_point_khr *waits)
{
    cl_uint count = 0;
    for (const struct command *c = trial->commands; c < command && !trial->is_ordered; c++)
        if (c->to == command->to || c->to == command->from || c->from == command->to)
            waits[count++] = c->point;
    if (below(trial, 6) > 0)
        return count;
    count *= below(trial, 2);
    CL_OK(EXTENSION(clCommandBarrierWithWaitListKHR)(trial->buffer, NULL, NULL, count,
                                                     count ? waits : NULL, NULL, NULL));
    return 0;
}

static void record(struct trial *trial, struct command *c)
{
    cl_sync_point_khr list[COMMANDS];
    cl_uint count = find_waits(trial, c, list);
    const cl_sync_point_khr *waits = count ? list : NULL;
    cl_mem to = trial->arrays[c->to], from = trial->arrays[c->from];
    size_t items = c->words, bytes = items * sizeof(cl_uint);
    SET_ARGS(trial->mix, ARG(to), ARG(from), ARG(c->salt));
    if (c->kind == COPY)
        CL_OK(EXTENSION(clCommandCopyBufferKHR)(trial->buffer, NULL, NULL, from, to, 0, 0, bytes,
                                                count, waits, &c->point, NULL));
    else if (c->kind == FILL)
        CL_OK(EXTENSION(clCommandFillBufferKHR)(trial->buffer, NULL, NULL, to, &c->salt, 4, 0,
                                                bytes, count, waits, &c->point, NULL));
    else
        CL_OK(EXTENSION(clCommandNDRangeKernelKHR)(
            trial->buffer, NULL, NULL, c->kind == MIX ? trial->mix : trial->spin, 1, NULL, &items,
            &(size_t){GROUP}, count, waits, &c->point, &c->handle));
}

static void record_at_random(struct trial *trial)
{
    trial->buffer = make_command_buffer(trial->is_ordered ? make_queue(0) : make_unordered_queue());
    trial->spin_at = below(trial, COMMANDS);
    for (unsigned i = 0; i < COMMANDS; i++) {
        struct command *c = &trial->commands[i];
        unsigned kind = below(trial, 12);
        c->kind = i == trial->spin_at ? SPIN : kind <= FILL ? kind : MIX;
        c->to = below(trial, ARRAYS);
        c->from = (c->to + 1 + below(trial, ARRAYS - 1)) % ARRAYS;
        c->words = GROUP * (1 + below(trial, WORDS / GROUP));
        c->salt = below(trial, 1000);
        record(trial, c);
    }
    finalize(trial->buffer);
}

/* Whether the arrays are as expected, but perhaps for one. */
static bool matches(const struct trial *trial, cl_uint found[ARRAYS][WORDS], unsigned except)
{
    bool same = true;
    for (unsigned i = 0; i < ARRAYS; i++)
        same &= i == except || memcmp(found[i], trial->expected[i], sizeof found[i]) == 0;
    return same;
}

static void read_arrays(const struct trial *trial, cl_uint found[ARRAYS][WORDS])
{
    for (unsigned i = 0; i < ARRAYS; i++)
        read_buffer(trial->arrays[i], found[i], sizeof found[i]);
}

/* It has run all that its progress counts, perhaps some more, and nothing behind the endless one.
 */
static void cancel_while_running(struct trial *trial)
{
    cl_mutable_command_khr spin = trial->commands[trial->spin_at].handle;
    update_argument(trial->buffer, spin, 1, (struct argument)ARG(1));
    cl_event event = replay(trial->buffer, NULL, NULL);
    update_argument(trial->buffer, spin, 1, (struct argument)ARG(0));
    sleep_for(below(trial, 3) * below(trial, MILLISECOND));
    CL_OK(clCancelEvent(event));
    ASSERT_ENDS(event, CL_CANCELLED_EXT);

    cl_uint found[ARRAYS][WORDS];
    unsigned done = progress_of(event).done;
    read_arrays(trial, found);
    cr_assert_leq(done, trial->spin_at);
    for (model(trial, 0, done);
         !matches(trial, found, done < trial->spin_at ? trial->commands[done].to : ARRAYS);
         done++) {
        cr_assert_lt(done, trial->spin_at, "the arrays are as no part of the buffer leaves them");
        model(trial, done, done + 1);
    }
    memcpy(trial->expected, found, sizeof found);
}

/* A few replays behind one user event, with updates between them, of which some are cancelled. */
static void replay_some(struct trial *trial)
{
    cl_event blocker = make_user_event();
    for (unsigned left = 1 + below(trial, 3); left > 0; left--) {
        struct command *c = &trial->commands[below(trial, COMMANDS)];
        if (c->kind == MIX) {
            c->salt++;
            update_argument(trial->buffer, c->handle, 2, (struct argument)ARG(c->salt));
        }
        cl_event event = replay(trial->buffer, cl.queue, blocker);
        if (below(trial, 4) == 0)
            CL_OK(clCancelEvent(event));
        else
            model(trial, 0, COMMANDS);
    }
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    cl_uint found[ARRAYS][WORDS];
    read_arrays(trial, found);
    cr_assert(matches(trial, found, ARRAYS));
}

Test(replays, random_buffers_do_what_their_commands_would)
{
    cl_program program = build_program(source, "");
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = {seed, seed % 2, make_kernel(program, "mix"),
                              make_kernel(program, "spin"),
                              .zero = make_buffer(sizeof(cl_uint), NULL)};
        fill_random(trial.expected, sizeof trial.expected, seed);
        for (unsigned i = 0; i < ARRAYS; i++)
            trial.arrays[i] = make_buffer(sizeof trial.expected[i], trial.expected[i]);
        SET_ARGS(trial.spin, ARG(trial.zero), ARG(0));
        record_at_random(&trial);
        for (int round = 0; round < ROUNDS; round++) {
            if (trial.is_ordered && below(&trial, 2))
                cancel_while_running(&trial);
            else
                replay_some(&trial);
        }
    }
}
