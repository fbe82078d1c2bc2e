/* Learning from a platform that its events have ended.
 *
 * A callback cannot be removed, so each event gets one record with one callback, and watchers come
 * and go on the record. Platforms leave out callbacks for failed events, or give them the wrong
 * status. So a callback only prompts a query, and a slow sweep makes the same query. */
#pragma once

#include "link/service.h"
#include "util/list.h"

enum origin {
    FROM_HOST,   /* a command or a user event */
    FROM_SOURCE, /* a timer or an fd event */
    FROM_GROUP,  /* a settled event */
};

/* Retains its event. Only the service thread frees one: after the event has ended, or when nobody
 * else holds the event. So a job may use any record that it has found. */
struct record {
    cl_event event; /* first, as the key */
    enum origin origin;
    cl_int status; /* positive until the end is seen */
    struct bt_link link, watchers;
    struct job completion; /* completes an event of our own; withdrawn when that ends */
    struct job disposal;
};

struct watcher {
    cl_int status;                           /* positive until the end is seen */
    void (*notify)(struct watcher *watcher); /* runs with the lock */
    struct bt_link link;
};

/* Orders structs that begin with a cl_event, for tsearch. */
int compare_events(const void *a, const void *b) PRIVATE(compare_events);

/* ---- Without the lock ---- */

/* CL_INVALID_VALUE for an empty list, and CL_INVALID_EVENT unless all are of `object`'s platform.
 */
cl_int check_events(const void *object, cl_uint count, const cl_event *events)
    PRIVATE(check_events);

cl_int status_of(cl_event event) PRIVATE(status_of);

/* Sees to it that a command will run. */
void flush_queue_of(cl_event event) PRIVATE(flush_queue_of);

/* Keeps `watcher->status` up to date until unwatch(). The caller holds the event meanwhile. */
cl_int watch(struct watcher *watcher, cl_event event) PRIVATE(watch);

/* Makes a user event, of which the caller gets a reference. The record lasts until that ends. */
cl_int make_own_event(cl_context context, enum origin origin, struct record **record)
    PRIVATE(make_own_event);

/* Sets a user event, unless it has ended. Its watchers know by the time this returns. */
void end_event(cl_event event, cl_int status) PRIVATE(end_event);

/* Undoes make_own_event(). */
void discard_own_event(cl_event event) PRIVATE(discard_own_event);

/* ---- With the lock ---- */

/* Has `notify` called once: when the event ends, or now if it has. */
void on_end(struct watcher *watcher, void (*notify)(struct watcher *watcher)) PRIVATE(on_end);

void unwatch(struct watcher *watcher) PRIVATE(unwatch);

/* NULL if the event was never watched, or has been seen to end. */
struct record *find_record(cl_event event) PRIVATE(find_record);
