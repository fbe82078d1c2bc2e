/* How ends spread, with a plain executor. */
#include "rig.h"

#include "scheduler/graph/progress.h"

GRAPH_SUITE(ends);

enum { LONG_CHAIN = 100000, SMALL_STACK = 64 << 10 };

static void *fail_event(void *event)
{
    bt_external_end(event, -1);
    return NULL;
}

Test(ends, a_failure_runs_down_a_long_chain_on_a_small_stack)
{
    struct bt_sched_queue *queue = new_queue(new_device(PLAIN), BT_MEDIUM);
    struct bt_node *event = bt_external_new();
    struct command *last = submit(queue, (struct spec){.waits = {event}});
    for (int i = 0; i < LONG_CHAIN; i++)
        last = submit(queue, (struct spec){.waits = {&last->node}});

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    cr_assert_eq(pthread_create(&thread, &attributes, fail_event, event), 0);
    pthread_join(thread, NULL);
    cr_assert_eq(status_of(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(last->hand_overs, 0);
    bt_node_release(event);
}

Test(ends, a_long_chain_of_cancelled_commands_settles_behind_its_head)
{
    struct bt_sched_queue *queue = new_queue(new_device(PLAIN), BT_MEDIUM);
    struct command *head = in_order(queue, ENDLESS);
    for (int i = 0; i < LONG_CHAIN; i++)
        cancel(in_order(queue, QUICK));
    struct command *tail = in_order(queue, QUICK);
    cr_assert_eq(tail->hand_overs, 0);
    head->may_end = true;
    cr_assert_eq(status_of(tail), CL_COMPLETE);
    cr_assert_eq(head->node.status, CL_COMPLETE);
}

Test(ends, an_external_event_ends_once)
{
    struct bt_node *event = bt_external_new();
    cr_assert_gt(event->status, CL_COMPLETE);
    cr_assert(bt_external_end(event, -7));
    cr_assert_not(bt_external_end(event, CL_COMPLETE));
    cr_assert_eq(bt_wait(event, BT_AT_END), -7);
    bt_node_release(event);
}

Test(ends, progress_comes_from_the_executor_and_then_from_the_outcome)
{
    struct bt_sched_queue *queue = new_queue(new_device(PLAIN), BT_MEDIUM);
    struct command *stopped = in_order(queue, ENDLESS), *whole = in_order(queue, QUICK);
    AWAIT(stopped->node.status == CL_RUNNING);
    cr_assert_eq(bt_node_progress(&stopped->node).done, 1);
    cr_assert_eq(bt_node_progress(&whole->node).done, 0);
    cancel(stopped);
    bt_sched_queue_finish(queue);
    cr_assert_eq(bt_node_progress(&stopped->node).done, UNITS / 2);
    cr_assert_eq(bt_node_progress(&whole->node).done, UNITS);
}

Test(ends, a_command_may_run_on_another_executor_than_its_queues)
{
    struct device *busy = new_device(PLAIN);
    struct command *endless = in_order(new_queue(busy, BT_MEDIUM), ENDLESS);
    struct spec elsewhere = {.order = BT_IN_ORDER, .device = new_device(PLAIN)};
    cr_assert_eq(status_of(submit(new_queue(busy, BT_MEDIUM), elsewhere)), CL_COMPLETE);
    cancel(endless);
}
