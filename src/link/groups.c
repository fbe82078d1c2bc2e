/* The fallback's triggers and settled events. Each watches a group of events and acts once. */
#include "link/fallback.h"
#include "link/watch.h"

#include <stdlib.h>

/* Retains all its events. It is decided when its members have all ended, or its trigger has. */
struct group {
    struct job job;
    bool is_decided;
    cl_event settled; /* to be completed, or NULL */
    cl_uint count, unended;
    struct member {
        struct watcher watcher;
        cl_event event;
        struct group *group;
    } trigger, members[]; /* a settled event's trigger has no event */
};

static void stop_watching(struct group *group)
{
    unwatch(&group->trigger.watcher);
    for (cl_uint i = 0; i < group->count; i++)
        unwatch(&group->members[i].watcher);
}

static void free_group(struct group *group)
{
    lock();
    stop_watching(group);
    unlock();
    for (cl_uint i = 0; i < group->count; i++)
        clReleaseEvent(group->members[i].event);
    if (group->trigger.event)
        clReleaseEvent(group->trigger.event);
    if (group->settled)
        clReleaseEvent(group->settled);
    free(group);
}

static void act(struct job *job)
{
    struct group *group = BT_CONTAINER_OF(job, struct group, job);
    if (group->settled)
        end_event(group->settled, CL_COMPLETE);
    else if (status_of(group->trigger.event) == CL_COMPLETE)
        for (cl_uint i = 0; i < group->count; i++)
            cancel_event(group->members[i].event);
    free_group(group);
}

static void member_ended(struct watcher *watcher)
{
    struct member *member = BT_CONTAINER_OF(watcher, struct member, watcher);
    struct group *group = member->group;
    if (!group->is_decided && (member == &group->trigger || --group->unended == 0)) {
        group->is_decided = true;
        post_at(&group->job, now());
    }
}

static cl_int join(struct group *group, struct member *member, cl_event event)
{
    clRetainEvent(event);
    *member = (struct member){.event = event, .group = group};
    return watch(&member->watcher, event);
}

/* One of `trigger` and `settled` is NULL. A group that is decided already acts before this
 * returns. */
static cl_int start_group(cl_uint count, const cl_event *events, cl_event trigger, cl_event settled)
{
    struct group *group = malloc(sizeof *group + count * sizeof *group->members);
    if (!group)
        return CL_OUT_OF_HOST_MEMORY;
    *group = (struct group){.job.run = act, .settled = settled, .unended = count};
    if (settled)
        clRetainEvent(settled);

    lock();
    cl_int err = start_service();
    unlock();
    if (err == CL_SUCCESS && trigger)
        err = join(group, &group->trigger, trigger);
    for (; err == CL_SUCCESS && group->count < count; group->count++)
        err = join(group, &group->members[group->count], events[group->count]);
    if (err != CL_SUCCESS) {
        free_group(group);
        return err;
    }

    lock();
    if (trigger)
        on_end(&group->trigger.watcher, member_ended);
    for (cl_uint i = 0; i < count; i++)
        on_end(&group->members[i].watcher, member_ended);
    bool acts_here = group->is_decided;
    withdraw(&group->job);
    unlock();
    if (acts_here)
        act(&group->job);
    return CL_SUCCESS;
}

cl_int cancel_events_on(cl_uint count, const cl_event *events, cl_event trigger)
{
    cl_int err = check_events(events[0], 1, &trigger);
    if (err == CL_SUCCESS)
        err = check_cancellable(count, events);
    return err == CL_SUCCESS ? start_group(count, events, trigger, NULL) : err;
}

cl_event create_settled_event(cl_context context, cl_uint count, const cl_event *events,
                              cl_int *errcode_ret)
{
    struct record *record;
    cl_int err = check_events(context, count, events);
    if (err == CL_SUCCESS)
        err = make_own_event(context, FROM_GROUP, &record);
    if (err != CL_SUCCESS)
        return made(NULL, err, errcode_ret);

    cl_event settled = record->event;
    err = start_group(count, events, NULL, settled);
    if (err != CL_SUCCESS)
        discard_own_event(settled);
    return made(settled, err, errcode_ret);
}
