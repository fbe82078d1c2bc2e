#include "core/queue/failure.h"

#include "core/context.h"
#include "core/queue/event.h"
#include "core/queue/queue.h"
#include "os/fork.h"

/* Failures are rare, so all queues share it. Nothing is called under it. */
static struct bt_lock lock;

BT_IN_FORKED_CHILD(forget_parents_lock)
{
    lock = (struct bt_lock){0};
}

void bt_failure_note(cl_event command, cl_int status)
{
    struct bt_failures *failures = &command->queue->failures;
    bt_lock(&lock);
    /* These two are the errors that the specification allows every call. */
    if (failures->error == CL_SUCCESS)
        failures->error = status == CL_OUT_OF_HOST_MEMORY ? status : CL_OUT_OF_RESOURCES;
    failures->kept++;
    command->unseen_failure = failures->reports + 1;
    bt_unlock(&lock);

    /* Either this sees the last release, or that sees the failure. */
    if (command->object.references == 0)
        bt_failure_resolve(command, true);
}

void bt_failure_resolve(cl_event command, bool is_lost)
{
    struct bt_failures *failures = &command->queue->failures;
    bt_lock(&lock);
    if (atomic_exchange(&command->unseen_failure, 0) == failures->reports + 1) {
        failures->has_lost |= is_lost;
        if (--failures->kept == 0 && !failures->has_lost)
            failures->error = CL_SUCCESS;
    }
    bt_unlock(&lock);
}

cl_int bt_failure_report(cl_command_queue queue, bool only_if_lost)
{
    struct bt_failures *failures = &queue->failures;
    if (failures->error == CL_SUCCESS)
        return CL_SUCCESS;

    cl_int err = CL_SUCCESS;
    bt_lock(&lock);
    if (failures->has_lost || !only_if_lost) {
        err = atomic_exchange(&failures->error, CL_SUCCESS);
        failures->kept = 0;
        failures->reports++;
        failures->has_lost = false;
    }
    bt_unlock(&lock);
    return err == CL_SUCCESS
               ? err
               : bt_fail(queue->context, err, "an earlier command of the queue could not run");
}
