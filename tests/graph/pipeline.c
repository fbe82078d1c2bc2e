/* An executor that keeps order. */
#include "rig.h"

enum { WINDOW = 4 };

static struct device *device;
static struct bt_sched_queue *queue;

static void set_up(void)
{
    device = new_device(WINDOW);
    queue = new_queue(device, BT_MEDIUM);
}

TestSuite(pipeline, .timeout = 60, .init = set_up, .fini = release_commands);

static struct command *start_endless(void)
{
    struct command *command = in_order(queue, ENDLESS);
    AWAIT(command->node.status == CL_RUNNING);
    return command;
}

static struct command *after(struct command *source)
{
    return submit(queue, (struct spec){.order = BT_IN_ORDER, .waits = {&source->node}});
}

Test(pipeline, a_window_of_commands_runs_without_a_word_from_the_host)
{
    set_silent(device, true);
    struct command *first = in_order(queue, QUICK), *second = in_order(queue, QUICK);
    struct command *elsewhere =
        submit(new_queue(device, BT_MEDIUM), (struct spec){.waits = {&second->node}});
    struct command *last = after(elsewhere), *beyond = in_order(queue, QUICK);
    AWAIT(last->over_at);
    cr_assert_eq(first->node.status, CL_SUBMITTED);
    cr_assert_eq(beyond->hand_overs, 0);
    set_silent(device, false);
    cr_assert_eq(status_of(beyond), CL_COMPLETE);
    cr_assert_eq(last->hand_overs, 1);
}

Test(pipeline, commands_that_waited_outside_it_follow_each_other_in)
{
    set_silent(device, true);
    struct bt_node *event = bt_external_new();
    struct command *first = submit(queue, (struct spec){.order = BT_IN_ORDER, .waits = {event}});
    struct command *second = in_order(queue, QUICK);
    struct command *third =
        submit(new_queue(device, BT_MEDIUM), (struct spec){.waits = {&second->node}});
    cr_assert_eq(first->hand_overs + second->hand_overs + third->hand_overs, 0);
    bt_external_end(event, CL_COMPLETE);
    cr_assert_eq(third->hand_overs, 1);
    set_silent(device, false);
    bt_node_release(event);
}

Test(pipeline, a_command_waits_on_the_host_for_one_of_another_executor)
{
    struct command *other =
        submit(queue, (struct spec){ENDLESS, BT_IN_ORDER, .device = new_device(WINDOW)});
    struct command *next = in_order(queue, QUICK), *dependant = after(other);
    cr_assert_eq(next->hand_overs + dependant->hand_overs, 0);
    other->may_end = true;
    cr_assert_eq(status_of(dependant), CL_COMPLETE);
}

Test(pipeline, a_command_that_was_handed_over_is_cancelled_at_once_with_its_dependants)
{
    struct command *endless = start_endless(), *victim = in_order(queue, QUICK);
    struct command *dependant = after(victim), *bystander = in_order(queue, QUICK);
    cr_assert_eq(bystander->hand_overs, 1);
    cancel(victim);
    cr_assert_eq(victim->node.status, CL_CANCELLED_EXT);
    cr_assert_eq(dependant->node.status, CL_CANCELLED_EXT);
    endless->may_end = true;
    cr_assert_eq(status_of(bystander), CL_COMPLETE);
    cr_assert_eq(endless->node.status, CL_COMPLETE);
    cr_assert_eq(victim->runs + dependant->runs, 0);
}

Test(pipeline, a_backlog_is_cancelled_as_one_step)
{
    struct command *endless = start_endless(), *backlog[1000];
    for (size_t i = 0; i < BT_COUNT(backlog); i++)
        backlog[i] = in_order(queue, QUICK);
    cr_assert_eq(bt_cancel_queue(queue), CL_SUCCESS);
    size_t survivors = 0;
    for (size_t i = 0; i < BT_COUNT(backlog); i++)
        survivors += backlog[i]->node.status != CL_CANCELLED_EXT;
    cr_assert_eq(survivors, 0);
    cr_assert_eq(status_of(endless), CL_CANCELLED_EXT);
    cr_assert_eq(status_of(in_order(queue, QUICK)), CL_COMPLETE);
    cr_assert_eq(backlog[0]->runs, 0);
}

Test(pipeline, a_failure_stops_its_dependants_though_they_were_handed_over)
{
    struct command *endless = start_endless(), *failing = in_order(queue, FAILING);
    struct command *dependant = after(failing), *bystander = in_order(queue, QUICK);
    cr_assert_eq(dependant->hand_overs, 1);
    endless->may_end = true;
    cr_assert_eq(status_of(bystander), CL_COMPLETE);
    cr_assert_eq(failing->node.status, FAILURE);
    cr_assert_eq(dependant->node.status, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(dependant->runs, 0);
}

Test(pipeline, nothing_passes_a_failure_that_is_not_reported_yet)
{
    set_silent(device, true);
    struct command *failing = in_order(queue, FAILING), *dependant = after(failing);
    struct command *victim = in_order(queue, QUICK);
    AWAIT(failing->over_at);
    cancel(victim);
    cr_assert_eq(dependant->hand_overs, 1);
    set_silent(device, false);
    cr_assert_lt(status_of(dependant), 0);
    cr_assert_eq(dependant->runs, 0);
}

Test(pipeline, a_cancel_that_comes_after_the_device_has_run_a_command_has_no_effect)
{
    set_silent(device, true);
    in_order(queue, QUICK);
    struct command *late = in_order(queue, QUICK);
    AWAIT(late->over_at);
    cancel(late);
    cr_assert_eq(late->node.status, CL_RUNNING);
    set_silent(device, false);
    cr_assert_eq(status_of(late), CL_COMPLETE);
}

Test(pipeline, a_trigger_acts_before_what_is_behind_it_starts)
{
    struct command *cause = start_endless(), *earlier = in_order(queue, QUICK);
    cr_assert_eq(bt_cancel_on(LIST(earlier), &cause->node), CL_SUCCESS);
    struct command *bystander = in_order(queue, QUICK);
    cr_assert_eq(bystander->hand_overs, 0);
    cause->may_end = true;
    cr_assert_eq(status_of(bystander), CL_COMPLETE);
    cr_assert_eq(earlier->node.status, CL_CANCELLED_EXT);
    cr_assert_eq(earlier->runs, 0);
}

Test(pipeline, a_trigger_that_was_handed_over_holds_back_what_is_behind_it)
{
    struct command *endless = start_endless(), *cause = in_order(queue, QUICK);
    struct command *target = in_order(queue, QUICK);
    cr_assert_eq(bt_cancel_on(LIST(target), &cause->node), CL_SUCCESS);
    endless->may_end = true;
    cr_assert_eq(status_of(target), CL_CANCELLED_EXT);
    cr_assert_eq(target->hand_overs, 1);
    cr_assert_eq(target->runs, 0);
}

Test(pipeline, an_urgent_command_waits_for_no_more_than_the_window)
{
    struct command *endless = start_endless(), *backlog[2 * WINDOW];
    for (size_t i = 0; i < BT_COUNT(backlog); i++)
        backlog[i] = in_order(queue, QUICK);
    struct command *urgent = in_order(new_queue(device, BT_HIGH), QUICK);
    endless->may_end = true;
    bt_sched_queue_finish(queue);
    cr_assert_eq(status_of(urgent), CL_COMPLETE);
    cr_assert_lt(urgent->over_at, backlog[WINDOW - 1]->began_at);
}
