#include "rig.h"

#include <pthread.h>

RIG_SUITE(graph);

enum { LONG_CHAIN = 200000, SMALL_STACK = 64 << 10 };

static atomic_uint ran;

static struct task counting(enum bt_order order, struct bt_node *after)
{
    return (struct task){.run = count_units, .payload = &ran, .order = order, .after = after};
}

static cl_int check_turn(void *turn, struct bt_slice *slice)
{
    (void)slice;
    return ran++ == (uintptr_t)turn ? CL_SUCCESS : -1;
}

Test(graph, an_in_order_lane_runs_its_commands_one_by_one)
{
    struct bt_lane *lane = new_lane(hire(4), BT_MEDIUM);
    static struct bt_node *nodes[20000];
    for (uintptr_t i = 0; i < BT_COUNT(nodes); i++)
        nodes[i] = submit(lane, (struct task){check_turn, (void *)i, .order = BT_IN_ORDER});
    size_t out_of_turn = 0;
    for (size_t i = 0; i < BT_COUNT(nodes); i++)
        out_of_turn += conclude(nodes[i]) != CL_COMPLETE;
    cr_assert_eq(out_of_turn, 0);
}

static void *fail_gate(void *gate)
{
    bt_gate_end(gate, -1);
    return NULL;
}

Test(graph, a_failure_runs_down_a_long_chain_on_a_small_stack)
{
    struct bt_lane *lane = new_lane(hire(2), BT_MEDIUM);
    struct bt_node *gate = bt_gate_new(), *last = submit(lane, counting(BT_UNORDERED, gate));
    for (int i = 0; i < LONG_CHAIN; i++) {
        struct bt_node *next = submit(lane, counting(BT_UNORDERED, last));
        bt_node_release(last);
        last = next;
    }
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    cr_assert_eq(pthread_create(&thread, &attributes, fail_gate, gate), 0);
    pthread_join(thread, NULL);

    cr_assert_eq(conclude(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(conclude(gate), -1);
    bt_lane_finish(lane);
    cr_assert_eq(ran, 0);
}

Test(graph, a_long_chain_of_cancelled_commands_settles_behind_its_head)
{
    struct bt_lane *lane = new_lane(hire(2), BT_MEDIUM);
    struct bt_node *gate = bt_gate_new(), *head = submit(lane, counting(BT_IN_ORDER, gate));
    for (int i = 0; i < LONG_CHAIN; i++) {
        struct bt_node *next = submit(lane, counting(BT_IN_ORDER, NULL));
        cancel(next);
        bt_node_release(next);
    }
    struct bt_node *tail = submit(lane, (struct task){check_turn, (void *)1, .order = BT_IN_ORDER});
    bt_gate_end(gate, CL_COMPLETE);
    cr_assert_eq(conclude(tail), CL_COMPLETE);
    cr_assert_eq(conclude(head), CL_COMPLETE);
    bt_node_release(gate);
}

Test(graph, a_gate_ends_once)
{
    struct bt_node *gate = bt_gate_new();
    cr_assert_gt(gate->status, CL_COMPLETE);
    cr_assert(bt_gate_end(gate, -7));
    cr_assert_not(bt_gate_end(gate, CL_COMPLETE));
    cr_assert_eq(bt_wait(gate, BT_AT_END), -7);
    bt_node_release(gate);
}

static cl_int fail_in_the_middle(void *payload, struct bt_slice *slice)
{
    (void)payload;
    return slice->first <= 500 && 500 < slice->first + slice->count ? CL_OUT_OF_RESOURCES
                                                                    : CL_SUCCESS;
}

Test(graph, a_slice_that_fails_fails_its_command_and_those_that_wait_for_it)
{
    struct bt_lane *lane = new_lane(hire(4), BT_MEDIUM);
    struct bt_node *failing =
        submit(lane, (struct task){fail_in_the_middle, .units = 1000, .order = BT_IN_ORDER});
    struct bt_node *dependant = submit(lane, counting(BT_IN_ORDER, failing));
    cr_assert_eq(conclude(submit(lane, counting(BT_IN_ORDER, NULL))), CL_COMPLETE);
    cr_assert_eq(conclude(failing), CL_OUT_OF_RESOURCES);
    cr_assert_eq(conclude(dependant), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(ran, 1);
}

enum { RACES = 10000 };

static _Atomic(struct bt_node *) contested;

static void *cancel_whatever_appears(void *unused)
{
    for (int i = 0; i < RACES; i++) {
        struct bt_node *node;
        while (!(node = atomic_exchange(&contested, NULL)))
            sched_yield();
        cancel(node);
        bt_node_release(node);
    }
    return unused;
}

Test(graph, ending_cancelling_and_adding_an_edge_may_race)
{
    struct bt_lane *lane = new_lane(hire(2), BT_MEDIUM);
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_whatever_appears, NULL);
    unsigned completed = 0, disagreements = 0;
    for (int i = 0; i < RACES; i++) {
        struct bt_node *source = submit(lane, counting(BT_UNORDERED, NULL));
        bt_node_retain(source);
        while (!atomic_compare_exchange_strong(&contested, &(struct bt_node *){NULL}, source))
            sched_yield();
        cl_int inherited = conclude(submit(lane, counting(BT_UNORDERED, source)));
        disagreements += conclude(source) != inherited;
        completed += inherited == CL_COMPLETE;
    }
    pthread_join(thread, NULL);
    bt_lane_finish(lane);
    cr_assert_eq(disagreements, 0);
    cr_assert_eq(ran, 2 * completed);
}

enum { FINISHERS = 3, FINISHES = 5000 };

/* Returns how often the lane finished before this thread's commands had. */
static void *submit_and_finish(void *lane)
{
    atomic_uint own = 0;
    uintptr_t early = 0;
    for (unsigned round = 0, submitted = 0; round < FINISHES; round++) {
        for (unsigned i = 0; i <= round % 3; i++, submitted++)
            bt_node_release(submit(lane, (struct task){round % 16 ? count_units : crawl, &own,
                                                       .order = round % 2 * BT_IN_ORDER}));
        bt_lane_finish(lane);
        early += own != submitted;
        AWAIT(own == submitted);
    }
    return (void *)early;
}

Test(graph, finishing_outlasts_all_that_came_before_however_often_the_lane_empties)
{
    struct bt_lane *lane = new_lane(hire(1), BT_MEDIUM);
    cr_assert_null(submit_and_finish(lane));

    pthread_t threads[FINISHERS];
    for (int i = 0; i < FINISHERS; i++)
        pthread_create(&threads[i], NULL, submit_and_finish, lane);
    for (int i = 0; i < FINISHERS; i++) {
        void *early;
        pthread_join(threads[i], &early);
        cr_assert_null(early);
    }
}
