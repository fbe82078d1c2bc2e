#include "device.h"

#include <criterion/criterion.h>
#include <unistd.h>

static _Atomic uint64_t ticks;

static struct device *lock(struct bt_executor *executor)
{
    struct device *device = BT_CONTAINER_OF(executor, struct device, executor);
    pthread_mutex_lock(&device->mutex);
    return device;
}

static void unlock(struct device *device)
{
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->mutex);
}

static struct command **first_queued(struct device *device)
{
    struct command **slot = &device->first;
    while (*slot && (*slot)->stage != QUEUED)
        slot = &(*slot)->next;
    return slot;
}

static void report_late_start(struct command *command)
{
    if (!command->start_is_reported && !bt_report_start(&command->node))
        cr_assert_fail("a command that had begun was refused");
    command->start_is_reported = true;
}

/* ---- What the graph calls ---- */

static void submit(struct bt_node *node, BT_UNUSED void *local)
{
    struct command *command = node->payload;
    struct device *device = lock(node->executor);
    struct command **slot = &device->first;
    unsigned held = 0;
    for (; *slot; slot = &(*slot)->next)
        held++;
    if (device->executor.pipeline && held >= device->pipeline.window)
        cr_assert_fail("the window is overrun");
    command->next = NULL;
    command->hand_overs++;
    *slot = command;
    unlock(device);
}

static void interrupt(struct bt_node *node, BT_UNUSED struct bt_worklist *worklist)
{
    ((struct command *)node->payload)->is_interrupted = true;
}

static uint64_t progress(BT_UNUSED struct bt_node *node)
{
    return 1;
}

static void recall(struct bt_executor *executor)
{
    struct device *device = lock(executor);
    *first_queued(device) = NULL;
    for (struct command *command = device->first; command; command = command->next)
        report_late_start(command);
    device->is_halted = false;
    unlock(device);
}

/* ---- The two threads ---- */

static struct bt_outcome run(struct command *command)
{
    struct bt_outcome outcome = {.done = UNITS / 2, .started = bt_now()};
    command->runs++;
    command->began_at = ++ticks;
    while (command->behaviour == ENDLESS && !command->may_end && !command->is_interrupted)
        usleep(20);
    if (command->behaviour == FAILING)
        outcome.status = FAILURE;
    else if (command->behaviour == ENDLESS && !command->may_end)
        outcome.status = CL_CANCELLED_EXT;
    command->ran_whole = outcome.status == CL_COMPLETE;
    command->over_at = ++ticks;
    outcome.ended = bt_now();
    return outcome;
}

/* Under the mutex. Only a plain executor asks the graph first. */
static bool may_begin(struct device *device, struct command **slot)
{
    if (device->executor.pipeline)
        return true;
    struct command *command = *slot, *next = command->next;
    command->start_is_reported = true;
    bool starts = bt_report_start(&command->node);
    if (!starts)
        *slot = next;
    return starts;
}

static void *run_commands(void *executor)
{
    for (struct device *device = lock(executor);;) {
        struct command **slot = first_queued(device), *command = *slot;
        if (!command || device->is_halted) {
            pthread_cond_wait(&device->changed, &device->mutex);
        } else if (may_begin(device, slot)) {
            command->stage = BEGUN;
            unlock(device);
            struct bt_outcome outcome = run(command);
            lock(executor);
            command->outcome = outcome;
            command->stage = OVER;
            device->is_halted = device->executor.pipeline && outcome.status != CL_COMPLETE;
            pthread_cond_broadcast(&device->changed);
        }
    }
    return NULL;
}

static void *report_commands(void *executor)
{
    for (struct device *device = lock(executor);;) {
        struct command *command = device->is_silent ? NULL : device->first;
        if (command && command->stage != QUEUED)
            report_late_start(command);
        if (command && command->stage == OVER) {
            device->first = command->next;
            unlock(device);
            bt_report_end(&command->node, command->outcome);
            lock(executor);
        } else {
            pthread_cond_wait(&device->changed, &device->mutex);
        }
    }
    return NULL;
}

struct device *new_device(unsigned window)
{
    static const struct bt_executor_ops ops = {
        .submit = submit, .interrupt = interrupt, .progress = progress, .recall = recall};
    static struct device devices[4];
    static unsigned count;
    cr_assert_lt(count, BT_COUNT(devices));
    struct device *device = &devices[count++];
    device->executor.ops = &ops;
    pthread_mutex_init(&device->mutex, NULL);
    pthread_cond_init(&device->changed, NULL);
    if (window != PLAIN)
        bt_executor_keep_order(&device->executor, &device->pipeline, window);

    pthread_t runner, reporter;
    cr_assert_eq(pthread_create(&runner, NULL, run_commands, &device->executor), 0);
    cr_assert_eq(pthread_create(&reporter, NULL, report_commands, &device->executor), 0);
    pthread_detach(runner);
    pthread_detach(reporter);
    return device;
}

void set_silent(struct device *device, bool is_silent)
{
    lock(&device->executor)->is_silent = is_silent;
    unlock(device);
}
