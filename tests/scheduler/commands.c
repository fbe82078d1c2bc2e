/* The graph, with the pool behind it. */
#include "rig.h"

#include <pthread.h>

RIG_SUITE(commands);

static atomic_uint ran;

static struct spec counting(enum bt_order order, struct bt_node *after)
{
    return (struct spec){.run = count_units, .payload = &ran, .order = order, .after = after};
}

static cl_int check_turn(void *turn, struct bt_chunk *chunk)
{
    (void)chunk;
    return ran++ == (uintptr_t)turn ? CL_SUCCESS : -1;
}

Test(commands, an_in_order_queue_runs_its_commands_one_by_one)
{
    struct bt_sched_queue *queue = new_queue(make_pool(4), BT_MEDIUM);
    static struct bt_node *nodes[20000];
    for (uintptr_t i = 0; i < BT_COUNT(nodes); i++)
        nodes[i] = submit(queue, (struct spec){check_turn, (void *)i, .order = BT_IN_ORDER});
    size_t out_of_turn = 0;
    for (size_t i = 0; i < BT_COUNT(nodes); i++)
        out_of_turn += conclude(nodes[i]) != CL_COMPLETE;
    cr_assert_eq(out_of_turn, 0);
}

static cl_int fail_in_the_middle(void *payload, struct bt_chunk *chunk)
{
    (void)payload;
    return chunk->first <= 500 && 500 < chunk->first + chunk->count ? CL_OUT_OF_RESOURCES
                                                                    : CL_SUCCESS;
}

Test(commands, a_chunk_that_fails_fails_its_command_and_those_that_wait_for_it)
{
    struct bt_sched_queue *queue = new_queue(make_pool(4), BT_MEDIUM);
    struct bt_node *failing =
        submit(queue, (struct spec){fail_in_the_middle, .units = 1000, .order = BT_IN_ORDER});
    struct bt_node *dependant = submit(queue, counting(BT_IN_ORDER, failing));
    cr_assert_eq(conclude(submit(queue, counting(BT_IN_ORDER, NULL))), CL_COMPLETE);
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

Test(commands, ending_cancelling_and_adding_an_edge_may_race)
{
    struct bt_sched_queue *queue = new_queue(make_pool(2), BT_MEDIUM);
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_whatever_appears, NULL);
    unsigned completed = 0, disagreements = 0;
    for (int i = 0; i < RACES; i++) {
        struct bt_node *source = submit(queue, counting(BT_UNORDERED, NULL));
        bt_node_retain(source);
        while (!atomic_compare_exchange_strong(&contested, &(struct bt_node *){NULL}, source))
            sched_yield();
        cl_int inherited = conclude(submit(queue, counting(BT_UNORDERED, source)));
        disagreements += conclude(source) != inherited;
        completed += inherited == CL_COMPLETE;
    }
    pthread_join(thread, NULL);
    bt_sched_queue_finish(queue);
    cr_assert_eq(disagreements, 0);
    cr_assert_eq(ran, 2 * completed);
}

enum { FINISHERS = 3, FINISHES = 5000 };

/* Returns how often the queue finished before this thread's commands had. */
static void *submit_and_finish(void *queue)
{
    atomic_uint own = 0;
    uintptr_t early = 0;
    for (unsigned round = 0, submitted = 0; round < FINISHES; round++) {
        for (unsigned i = 0; i <= round % 3; i++, submitted++)
            bt_node_release(submit(queue, (struct spec){round % 16 ? count_units : crawl, &own,
                                                        .order = round % 2 * BT_IN_ORDER}));
        bt_sched_queue_finish(queue);
        early += own != submitted;
        AWAIT(own == submitted);
    }
    return (void *)early;
}

Test(commands, finishing_outlasts_all_that_came_before_however_often_the_queue_empties)
{
    struct bt_sched_queue *queue = new_queue(make_pool(1), BT_MEDIUM);
    cr_assert_null(submit_and_finish(queue));

    pthread_t threads[FINISHERS];
    for (int i = 0; i < FINISHERS; i++)
        pthread_create(&threads[i], NULL, submit_and_finish, queue);
    for (int i = 0; i < FINISHERS; i++) {
        void *early;
        pthread_join(threads[i], &early);
        cr_assert_null(early);
    }
}
