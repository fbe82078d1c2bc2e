#include "rig.h"

#include "os/cpu.h"
#include "scheduler/graph/progress.h"
#include "scheduler/pool/pool.h"

#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

RIG_SUITE(workers);

#define ENDLESS (UINT64_C(1) << 40)

enum { UNITS = 10007, GRAIN = 7 };

static cl_int mark_units(void *marks, struct bt_chunk *chunk)
{
    for (uint64_t unit = chunk->first; unit < chunk->first + chunk->count; unit++)
        ((unsigned char *)marks)[unit]++;
    if (chunk->first % 16 == 0)
        sched_yield();
    return chunk->first % GRAIN ? -1 : CL_SUCCESS;
}

Test(workers, sixty_four_run_each_unit_once_while_priorities_interrupt_them)
{
    enum { QUEUES = 12, ROUNDS = 10 };
    static unsigned char marks[QUEUES][UNITS];
    struct bt_worker_group *group = make_pool(64);
    struct bt_sched_queue *queues[QUEUES];
    for (int i = 0; i < QUEUES; i++)
        queues[i] = new_queue(group, i % BT_PRIORITIES);
    for (int i = 0; i < QUEUES * ROUNDS; i++)
        bt_node_release(submit(queues[i % QUEUES], (struct spec){mark_units, marks[i % QUEUES],
                                                                 UNITS, GRAIN, BT_IN_ORDER, NULL}));

    size_t wrong = 0;
    for (int i = 0; i < QUEUES; i++) {
        bt_sched_queue_finish(queues[i]);
        for (int unit = 0; unit < UNITS; unit++)
            wrong += marks[i][unit] != ROUNDS;
    }
    cr_assert_eq(wrong, 0);
}

/* No unit ends until `expected` have begun. */
struct meeting {
    atomic_uint arrived;
    unsigned expected;
};

static cl_int meet(void *payload, struct bt_chunk *chunk)
{
    struct meeting *meeting = payload;
    meeting->arrived += chunk->count;
    AWAIT(meeting->arrived >= meeting->expected);
    return CL_SUCCESS;
}

Test(workers, one_command_spreads_over_all_of_them)
{
    struct meeting meeting = {.expected = 64};
    struct bt_sched_queue *queue = new_queue(make_pool(64), BT_MEDIUM);
    cr_assert_eq(conclude(submit(queue, (struct spec){meet, &meeting, .units = 64})), CL_COMPLETE);
}

static void hold_meeting(struct bt_sched_queue *queue, unsigned size, struct bt_node *after)
{
    struct meeting meeting = {.expected = size};
    for (unsigned i = 0; i < size; i++)
        bt_node_release(submit(queue, (struct spec){meet, &meeting, .after = after}));
    if (after)
        bt_external_end(after, CL_COMPLETE);
    bt_sched_queue_finish(queue);
    cr_assert_eq(meeting.arrived, size);
}

Test(workers, independent_commands_run_at_the_same_time)
{
    struct bt_sched_queue *queue = new_queue(make_pool(16), BT_MEDIUM);
    struct bt_node *external = bt_external_new();
    hold_meeting(queue, 16, external);
    bt_node_release(external);
    for (int i = 0; i < 50; i++)
        hold_meeting(queue, 2 + i % 15, NULL);
}

Test(workers, help_comes_when_a_stream_of_short_commands_turns_long)
{
    struct bt_sched_queue *queue = new_queue(make_pool(4), BT_MEDIUM);
    atomic_uint ran = 0;
    for (int round = 0; round < 20; round++) {
        struct meeting meeting = {.expected = 4};
        for (int i = 0; i < 2000; i++)
            bt_node_release(submit(queue, (struct spec){count_units, &ran, .order = BT_IN_ORDER}));
        cr_assert_eq(
            conclude(submit(queue, (struct spec){meet, &meeting, 4, .order = BT_IN_ORDER})),
            CL_COMPLETE);
    }
}

Test(workers, no_wake_up_is_lost_as_they_fall_asleep)
{
    struct bt_sched_queue *queue = new_queue(make_pool(3), BT_MEDIUM);
    atomic_uint ran = 0;
    for (unsigned i = 0; i < 3000; i++) {
        conclude(submit(queue, (struct spec){count_units, &ran, .units = 1 + i % 2}));
        for (uint64_t until = bt_now() + (uint64_t)(i * 37 % 120) * BT_MICROSECOND;
             bt_now() < until;)
            bt_relax();
    }
    cr_assert_eq(ran, 4500);
}

static struct bt_node *start_load(struct bt_sched_queue *queue, atomic_uint *units)
{
    struct bt_node *load = submit(queue, (struct spec){crawl, units, .units = ENDLESS});
    AWAIT(*units > 100);
    return load;
}

static void stop_load(struct bt_node *load)
{
    cancel(load);
    cr_assert_eq(conclude(load), CL_CANCELLED_EXT);
}

Test(workers, a_higher_priority_takes_all_of_them_and_gives_them_back)
{
    struct bt_worker_group *group = make_pool(4);
    atomic_uint low_units = 0, high_units = 0;
    struct bt_node *low = start_load(new_queue(group, BT_LOW), &low_units);
    struct bt_node *high = start_load(new_queue(group, BT_HIGH), &high_units);
    AWAIT(bt_pool_state(high)->runners == 4);
    cr_assert_eq(bt_pool_state(low)->runners, 0);

    unsigned before = low_units;
    stop_load(high);
    AWAIT(low_units > before);
    stop_load(low);
}

Test(workers, a_command_that_has_lost_them_all_can_be_cancelled)
{
    struct bt_worker_group *group = make_pool(2);
    atomic_uint low_units = 0, stuck = 0;
    struct bt_node *low = start_load(new_queue(group, BT_LOW), &low_units);
    struct bt_node *high =
        submit(new_queue(group, BT_HIGH), (struct spec){run_until_stopped, &stuck, .units = 2});
    AWAIT(stuck == 2);
    stop_load(low);
    stop_load(high);
}

Test(workers, equals_share_them_evenly)
{
    struct bt_worker_group *group = make_pool(8);
    atomic_uint units[2] = {0};
    struct bt_node *first = start_load(new_queue(group, BT_MEDIUM), &units[0]);
    AWAIT(bt_pool_state(first)->runners == 8);
    struct bt_node *second = start_load(new_queue(group, BT_MEDIUM), &units[1]);
    AWAIT(bt_pool_state(first)->runners == 4 && bt_pool_state(second)->runners == 4);
    stop_load(first);
    stop_load(second);
}

Test(workers, one_takes_turns_between_equals)
{
    struct bt_worker_group *group = make_pool(1);
    atomic_uint units[3] = {0};
    struct bt_node *loads[3];
    for (int i = 0; i < 3; i++)
        loads[i] = start_load(new_queue(group, BT_MEDIUM), &units[i]);
    for (int i = 0; i < 3; i++) {
        unsigned before = units[i];
        AWAIT(units[i] > before + 1000);
    }
    for (int i = 0; i < 3; i++)
        stop_load(loads[i]);
}

static cl_int note_count(void *counters, struct bt_chunk *chunk)
{
    (void)chunk;
    ((atomic_uint *)counters)[1] = ((atomic_uint *)counters)[0];
    return CL_SUCCESS;
}

Test(workers, a_queue_does_not_wait_out_the_backlog_of_another)
{
    struct bt_worker_group *group = make_pool(1);
    struct bt_sched_queue *crowded = new_queue(group, BT_MEDIUM),
                          *modest = new_queue(group, BT_MEDIUM);
    atomic_uint stuck = 0, counters[2] = {0};
    struct bt_node *plug = submit(crowded, (struct spec){run_until_stopped, &stuck, .units = 1});
    AWAIT(stuck);
    for (int i = 0; i < 1000; i++)
        bt_node_release(submit(crowded, (struct spec){count_units, &counters[0], .units = 1}));
    struct bt_node *late = submit(modest, (struct spec){note_count, counters, .units = 1});
    stop_load(plug);
    conclude(late);
    bt_sched_queue_finish(crowded);
    cr_assert_leq(counters[1], 1);
}

Test(workers, progress_never_falls_or_runs_ahead)
{
    atomic_uint began = 0;
    struct bt_node *node =
        submit(new_queue(make_pool(8), BT_MEDIUM), (struct spec){crawl, &began, .units = 20000});
    uint64_t last = 0, faults = 0;
    for (bool ended = false; !ended;) {
        ended = bt_node_has_ended(node);
        struct bt_progress progress = bt_node_progress(node);
        faults += progress.done < last || progress.done > began || progress.total != 20000;
        last = progress.done;
    }
    cr_assert_eq(faults, 0);
    cr_assert_eq(last, 20000);
    bt_node_release(node);
}

Test(workers, neighbours_are_ranked_by_nearness)
{
    const struct bt_run_queue *run_queue = &make_pool(32)->run_queues[5];
    static const unsigned first_eight[] = {5, 4, 6, 7, 0, 1, 2, 3};
    for (unsigned rank = 0; rank < 8; rank++)
        cr_assert_eq(run_queue->neighbours[rank], first_eight[rank]);
    for (unsigned rank = 8; rank < 32; rank++)
        cr_assert_eq(run_queue->neighbours[rank] / 16, rank / 16);
}

Test(workers, equal_subsets_share_a_group)
{
    struct bt_worker_group *whole = make_pool(4), *pair = bt_worker_group_of((unsigned[]){1, 3}, 2);
    cr_assert_eq(bt_worker_group_of((unsigned[]){3, 1}, 2), pair);
    cr_assert_neq(bt_worker_group_of((unsigned[]){1, 2}, 2), pair);
    cr_assert_eq(bt_worker_group_of((unsigned[]){0, 1, 2, 3}, 4), whole);
}

static cl_int stay_on_worker_one(void *payload, struct bt_chunk *chunk)
{
    (void)payload, (void)chunk;
    char name[16];
    prctl(PR_GET_NAME, name);
    bool at_home = sched_getcpu() == (int)bt_pool.workers[1].processor.cpu;
    return at_home && strcmp(name, "baton-work-1") == 0 ? CL_SUCCESS : -1;
}

Test(workers, a_subset_keeps_its_work_on_its_processors_and_gets_its_turn)
{
    atomic_uint units = 0;
    struct bt_node *load = start_load(new_queue(make_pool(4), BT_MEDIUM), &units);
    struct bt_sched_queue *queue = new_queue(bt_worker_group_of((unsigned[]){1}, 1), BT_MEDIUM);
    for (int i = 0; i < 20; i++)
        cr_assert_eq(conclude(submit(queue, (struct spec){stay_on_worker_one, .units = 1000})),
                     CL_COMPLETE);
    stop_load(load);
}

static cl_int inspect_thread(void *payload, struct bt_chunk *chunk)
{
    (void)payload;
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    volatile char deep[8 << 20];
    deep[0] = 1;
    char *scratch = bt_scratch_reserve(chunk->scratch, 1 << 20);
    scratch[(1 << 20) - 1] = deep[0];
    bool polite = sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGSEGV);
    return polite && fegetround() == FE_TONEAREST && (uintptr_t)scratch % 4096 == 0 ? CL_SUCCESS
                                                                                    : -1;
}

Test(workers, have_a_deep_stack_and_inherit_no_modes)
{
    fesetround(FE_UPWARD);
    struct bt_sched_queue *queue = new_queue(make_pool(1), BT_MEDIUM);
    cr_assert_eq(conclude(submit(queue, (struct spec){.run = inspect_thread})), CL_COMPLETE);
    cr_assert_eq(fegetround(), FE_UPWARD);
}
