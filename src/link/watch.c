#include "link/watch.h"

#include <search.h>
#include <stdlib.h>

#define SWEEP_PERIOD (100 * MILLISECOND)
#define PROMPT_SWEEP_DELAY (2 * MILLISECOND)

static void sweep(struct job *job);

static void *pending; /* a tree of the records that have not ended */
static struct bt_link records = {&records, &records}; /* all that have not been freed */
static struct job sweeper = {.run = sweep};

/* ---- Asking the platform ---- */

static bool is_event(cl_event event)
{
    cl_int status;
    return clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) ==
           CL_SUCCESS;
}

cl_int check_events(const void *object, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (!shares_platform(events[i], object) || !is_event(events[i]))
            return CL_INVALID_EVENT;
    return CL_SUCCESS;
}

/* An event that no longer answers, as when its device is lost, has failed. */
cl_int status_of(cl_event event)
{
    cl_int status;
    cl_int err =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return err == CL_SUCCESS ? status : err;
}

static bool is_only_ours(cl_event event)
{
    cl_uint count = 0;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count == 1;
}

void flush_queue_of(cl_event event)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (queue)
        clFlush(queue);
}

/* ---- Records ---- */

int compare_events(const void *a, const void *b)
{
    uintptr_t x = (uintptr_t)*(const cl_event *)a, y = (uintptr_t)*(const cl_event *)b;
    return (x > y) - (x < y);
}

struct record *find_record(cl_event event)
{
    struct record **found = tfind(&event, &pending, compare_events);
    return found ? *found : NULL;
}

static void complete(struct job *job)
{
    end_event(BT_CONTAINER_OF(job, struct record, completion)->event, CL_COMPLETE);
}

/* The last release may take a whole context down, which is not for a callback to do, nor for a
 * thread that races the platform's exit handlers. */
static void dispose(struct job *job)
{
    struct record *record = BT_CONTAINER_OF(job, struct record, disposal);
    lock();
    bt_ring_remove(&record->link);
    bool may_release = !is_exiting();
    unlock();
    if (may_release)
        clReleaseEvent(record->event);
    free(record);
}

/* With the lock. The record takes over a reference to the event. */
static cl_int add_record(cl_event event, enum origin origin, struct record **added)
{
    cl_int err = start_service();
    if (err != CL_SUCCESS)
        return err;
    struct record *record = malloc(sizeof *record);
    if (!record)
        return CL_OUT_OF_HOST_MEMORY;
    *record = (struct record){.event = event,
                              .origin = origin,
                              .status = CL_SUBMITTED,
                              .completion.run = complete,
                              .disposal.run = dispose};
    if (!tsearch(record, &pending, compare_events)) {
        free(record);
        return CL_OUT_OF_HOST_MEMORY;
    }
    bt_ring_init(&record->watchers);
    bt_ring_append(&records, &record->link);
    if (origin == FROM_HOST)
        post_at(&sweeper, deadline_in(SWEEP_PERIOD));
    *added = record;
    return CL_SUCCESS;
}

/* With the lock. */
static void close_record(struct record *record, cl_int status)
{
    record->status = status;
    tdelete(record, &pending, compare_events);
    withdraw(&record->completion);
    post_at(&record->disposal, now());

    for (struct bt_link *link; (link = bt_ring_first(&record->watchers));) {
        struct watcher *watcher = BT_CONTAINER_OF(link, struct watcher, link);
        bt_ring_remove(link);
        watcher->status = status;
        if (watcher->notify)
            watcher->notify(watcher);
    }
}

/* ---- Noticing ends ---- */

/* With the lock. The delay lets many requests share a sweep. */
static void sweep_soon(void)
{
    if (pending)
        post_at(&sweeper, deadline_in(PROMPT_SWEEP_DELAY));
}

/* Tells the watchers if the event has ended, and returns whether it has. */
static bool look_at(cl_event event)
{
    cl_int status = status_of(event);
    if (status > CL_COMPLETE)
        return false;

    lock();
    struct record *record = find_record(event);
    if (record)
        close_record(record, status);
    if (status < CL_COMPLETE)
        sweep_soon(); /* the commands that waited for it may have failed in silence */
    unlock();
    return true;
}

/* Without a record the event may be half destroyed: Intel's platform calls back for an unset user
 * event from its last release, and a query then deadlocks. */
static void CL_CALLBACK called_back(cl_event event, cl_int status BT_UNUSED, void *data BT_UNUSED)
{
    lock();
    bool has_record = find_record(event);
    unlock();
    if (!has_record || look_at(event))
        return;

    lock();
    sweep_soon(); /* the platform calls back first, and stores the status afterwards */
    unlock();
}

/* With the lock, which it drops meanwhile. An event that only its record holds can never be
 * watched again, and if it is a user event it will never end. */
static void sweep_record(struct record *record)
{
    bool is_watched = bt_ring_first(&record->watchers);
    if (!is_watched && is_exiting())
        return;
    unlock();
    bool is_abandoned = !look_at(record->event) && !is_watched && is_only_ours(record->event);
    lock();
    if (is_abandoned && record->status > CL_COMPLETE && !bt_ring_first(&record->watchers))
        close_record(record, CL_INVALID_EVENT);
}

static void sweep(struct job *job)
{
    lock();
    for (struct bt_link *link = records.next; link != &records; link = link->next) {
        struct record *record = BT_CONTAINER_OF(link, struct record, link);
        if (record->origin == FROM_HOST && record->status > CL_COMPLETE) {
            post_at(job, deadline_in(SWEEP_PERIOD));
            sweep_record(record);
        }
    }
    unlock();
}

/* ---- Watchers ---- */

cl_int watch(struct watcher *watcher, cl_event event)
{
    *watcher = (struct watcher){.status = status_of(event)};
    if (watcher->status <= CL_COMPLETE)
        return CL_SUCCESS;

    clRetainEvent(event);
    lock();
    struct record *record = find_record(event);
    bool is_first = !record;
    cl_int err = is_first ? add_record(event, FROM_HOST, &record) : CL_SUCCESS;
    if (err == CL_SUCCESS)
        bt_ring_append(&record->watchers, &watcher->link);
    unlock();

    if (!is_first || err != CL_SUCCESS) {
        clReleaseEvent(event);
        return err;
    }
    clSetEventCallback(event, CL_COMPLETE, called_back, NULL); /* if it fails, the sweep serves */
    flush_queue_of(event);
    look_at(event);
    return CL_SUCCESS;
}

void on_end(struct watcher *watcher, void (*notify)(struct watcher *watcher))
{
    watcher->notify = notify;
    if (watcher->status <= CL_COMPLETE)
        notify(watcher);
}

void unwatch(struct watcher *watcher)
{
    if (watcher->link.next)
        bt_ring_remove(&watcher->link);
}

/* ---- Events that we end ---- */

cl_int make_own_event(cl_context context, enum origin origin, struct record **record)
{
    cl_int err;
    cl_event event = clCreateUserEvent(context, &err);
    if (!event)
        return err;

    lock();
    err = add_record(event, origin, record);
    unlock();
    if (err != CL_SUCCESS) {
        clReleaseEvent(event);
        return err;
    }
    clRetainEvent(event);
    clSetEventCallback(event, CL_COMPLETE, called_back, NULL); /* the host can set it too */
    return CL_SUCCESS;
}

void end_event(cl_event event, cl_int status)
{
    if (status_of(event) > CL_COMPLETE)
        clSetUserEventStatus(event, status);
    look_at(event);
}

void discard_own_event(cl_event event)
{
    end_event(event, CL_CANCELLED_EXT);
    clReleaseEvent(event);
}
