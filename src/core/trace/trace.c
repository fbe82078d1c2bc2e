/* Follows each event with a record, and draws it when it ends. The records are found by their
 * handles' addresses, so that objects pay nothing for them while there is no trace. */
#include "core/trace/trace.h"

#include "core/queue/event.h"
#include "core/trace/file.h"
#include "devices/compiler/client.h"
#include "os/clock.h"
#include "util/json.h"
#include "util/list.h"
#include "util/names.h"
#include "util/settings.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 256, NAME_SIZE = 256, MAX_UNFINISHED = 64 };

/* Spans on one track may not overlap, so a queue has as many rows as it runs commands at once. */
struct rows {
    const void *handle;
    unsigned number, count;
    struct {
        struct bt_track track;
        uint64_t free_from;
    } row[MAX_ROWS];
};

struct record {
    const void *handle;
    unsigned references; /* the event's, and one from each record that waits for this one */
    struct rows *rows;
    struct bt_watcher at_start, at_end;
    struct bt_link link;                     /* in `running`, if it is */
    uint64_t number, enqueued, began, ended; /* times are 0 until they have come */
    cl_int status;
    struct bt_track track;
    char *name, *cause; /* the latter of a cancellation, or NULL */
    unsigned source_count;
    struct record *sources[];
};

/* Guarded by bt_trace_lock(). The trees hold structs that start with a handle. */
static void *queues, *events;
static struct rows externals;
static struct bt_link running; /* commands, the latest last */

static int compare_handles(const void *a, const void *b)
{
    uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;
    return (x > y) - (x < y);
}

static void *find(void **tree, const void *handle)
{
    void **found = tfind(&handle, tree, compare_handles);
    return found ? *found : NULL;
}

static void release(struct record *record)
{
    if (--record->references > 0)
        return;
    free(record->name);
    free(record->cause);
    free(record);
}

static void release_sources(struct record *record)
{
    while (record->source_count > 0)
        release(record->sources[--record->source_count]);
}

/* ---- Drawing ---- */

static struct bt_track take_row(struct rows *rows, uint64_t began, uint64_t ended)
{
    unsigned i = 0;
    while (i < rows->count && i + 1 < MAX_ROWS && rows->row[i].free_from > began)
        i++;
    if (i == rows->count) {
        char name[64] = "User, timer and fd events";
        if (rows->handle)
            snprintf(name, sizeof name, "Queue %u", rows->number);
        rows->row[rows->count++].track = bt_trace_new_track(BT_QUEUE_TRACKS, name);
    }
    rows->row[i].free_from = ended;
    return rows->row[i].track;
}

static void set_cause(struct record *record, const char *before, const struct record *other,
                      const char *after)
{
    struct bt_buffer text = {0};
    bt_buffer_printf(&text, "%s", before);
    if (other)
        bt_buffer_printf(&text, " %s (event %" PRIu64 ")%s", other->name, other->number, after);
    record->cause = text.data;
}

static void blame_a_source(struct record *record)
{
    for (unsigned i = 0; i < record->source_count && !record->cause; i++)
        if (record->sources[i]->status < 0)
            set_cause(record, "it waited for", record->sources[i],
                      record->sources[i]->status == CL_CANCELLED_EXT ? ", which was cancelled"
                                                                     : ", which failed");
}

static void draw(struct record *record, const char *outcome)
{
    /* Viewers do not bind an arrow to a span of no length. */
    record->began = record->began ? record->began : bt_now();
    record->ended = BT_MAX(bt_now(), record->began + 1);
    record->track = take_row(record->rows, record->began, record->ended);

    struct bt_buffer details = {0};
    bt_buffer_printf(&details, "\"event\":%" PRIu64 ",\"status\":\"%s\",\"waited_ns\":%" PRIu64,
                     record->number, outcome, record->began - record->enqueued);
    if (record->status < 0)
        blame_a_source(record);
    if (record->status < 0 && record->cause) {
        bt_buffer_printf(&details, ",\"cause\":");
        bt_json_string(&details, record->cause);
    }
    char name[NAME_SIZE + 32];
    snprintf(name, sizeof name, "%s%s", record->name,
             record->status == CL_CANCELLED_EXT ? " (cancelled)"
             : record->status < 0               ? " (failed)"
                                                : "");
    bt_trace_span(record->track, name, record->began, record->ended, &details);
    bt_buffer_free(&details);

    for (unsigned i = 0; i < record->source_count; i++)
        if (record->sources[i]->ended)
            bt_trace_arrow(record->sources[i]->track, record->sources[i]->ended - 1, record->track,
                           record->began);
    release_sources(record);
}

/* ---- What happens to a node ---- */

/* One that crashes has mostly just started, and one that hangs is in the end among the last. */
static void write_running(void)
{
    struct bt_unfinished commands[MAX_UNFINISHED];
    size_t count = 0;
    for (struct bt_link *link = running.previous; link != &running && count < MAX_UNFINISHED;
         link = link->previous) {
        const struct record *record = BT_CONTAINER_OF(link, struct record, link);
        commands[count++] = (struct bt_unfinished){record->name, record->number, record->began};
    }
    bt_trace_write_unfinished(commands, count);
}

static void note_start(struct bt_watcher *watcher, struct bt_node *node,
                       struct bt_worklist *worklist)
{
    (void)node, (void)worklist;
    if (!bt_trace_lock())
        return;
    struct record *record = BT_CONTAINER_OF(watcher, struct record, at_start);
    record->began = bt_now();
    if (!record->ended) {
        bt_ring_append(&running, &record->link);
        write_running();
    }
    bt_trace_unlock();
}

static void note_end(struct bt_watcher *watcher, struct bt_node *node, struct bt_worklist *worklist)
{
    (void)worklist;
    if (!bt_trace_lock())
        return;
    struct record *record = BT_CONTAINER_OF(watcher, struct record, at_end);
    record->status = node->status;
    draw(record, record->status < 0 ? bt_error_name(record->status) : "CL_COMPLETE");
    if (record->link.next) {
        bt_ring_remove(&record->link);
        write_running();
    }
    bt_trace_unlock();
}

static void note_run(struct bt_node *command, uint64_t began, uint64_t units)
{
    if (!bt_trace_lock())
        return;
    const struct record *record = find(&events, bt_event_of(command));
    if (record) {
        struct bt_buffer details = {0};
        bt_buffer_printf(&details, "\"event\":%" PRIu64 ",\"units\":%" PRIu64, record->number,
                         units);
        bt_trace_span(bt_trace_this_thread(), record->name, began, bt_now(), &details);
        bt_buffer_free(&details);
    }
    bt_trace_unlock();
}

static void note_cancel(struct bt_node *node, struct bt_node *trigger, bool with_queue)
{
    if (!bt_trace_lock())
        return;
    struct record *record = find(&events, bt_event_of(node));
    if (record && !record->ended && !record->cause) {
        const char *call = trigger      ? "clCancelEventsOn"
                           : with_queue ? "clCancelCommandQueue"
                                        : "clCancelEvent";
        set_cause(record, call, trigger ? find(&events, bt_event_of(trigger)) : NULL, "");
        bt_trace_mark(bt_trace_this_thread(), call, bt_now());
    }
    bt_trace_unlock();
}

/* ---- Records ---- */

static struct rows *rows_of(cl_command_queue queue)
{
    static unsigned queue_count;
    struct rows *rows = queue ? find(&queues, queue) : &externals;
    if (rows || !(rows = calloc(1, sizeof *rows)))
        return rows;
    rows->handle = queue;
    rows->number = ++queue_count;
    if (tsearch(rows, &queues, compare_handles))
        return rows;
    free(rows);
    return NULL;
}

static struct record *new_record(cl_event event, const struct bt_enqueue *enqueue, const char *name)
{
    static uint64_t event_count;
    cl_uint wait_count = enqueue ? enqueue->wait_count : 0;
    struct record *record = calloc(1, sizeof *record + wait_count * sizeof(struct record *));
    if (!record)
        return NULL;
    *record = (struct record){.handle = event,
                              .references = 1,
                              .rows = rows_of(event->queue),
                              .number = ++event_count,
                              .enqueued = bt_now(),
                              .name = strndup(name, NAME_SIZE)};
    record->began = enqueue ? 0 : record->enqueued;
    if (!record->rows || !record->name || !tsearch(record, &events, compare_handles)) {
        release(record);
        return NULL;
    }
    for (cl_uint i = 0; i < wait_count; i++) {
        struct record *source = find(&events, enqueue->wait_list[i]);
        if (source)
            (record->sources[record->source_count++] = source)->references++;
    }
    return record;
}

void bt_trace_event(cl_event event, const struct bt_enqueue *enqueue, const char *kernel)
{
    static const struct bt_watch start = {BT_AT_START, note_start, NULL};
    static const struct bt_watch end = {BT_AT_END, note_end, NULL};
    if (!bt_trace_lock())
        return;
    const char *kind = bt_command_name(event->type) + strlen("CL_COMMAND_");
    struct record *record = new_record(event, enqueue, kernel ? kernel : kind);
    bt_trace_unlock();
    if (record && enqueue)
        bt_node_watch(&event->node, &record->at_start, &start, NULL);
    if (record)
        bt_node_watch(&event->node, &record->at_end, &end, NULL);
}

void bt_trace_forget(const void *handle)
{
    if (!bt_trace_lock())
        return;
    struct record *record = find(&events, handle);
    struct rows *rows = find(&queues, handle);
    tdelete(&handle, record ? &events : &queues, compare_handles);
    if (record)
        release(record);
    free(rows);
    bt_trace_unlock();
}

static void note_job(const struct bt_request *request, uint64_t began, bool was_cached,
                     cl_int result)
{
    static const char *const verbs[] = {
        [BT_JOB_COMPILE] = "compile",   [BT_JOB_BUILD] = "build",     [BT_JOB_LINK] = "link",
        [BT_JOB_GENERATE] = "generate", [BT_JOB_EXPLAIN] = "explain", [BT_JOB_INSPECT] = "inspect"};
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s %s", verbs[request->job],
             request->kernel ? request->kernel : "program");
    struct bt_buffer details = {0};
    bt_buffer_printf(&details,
                     "\"cached\":%s,\"status\":\"%s\",\"options\":", was_cached ? "true" : "false",
                     bt_error_name(result));
    bt_json_string(&details, request->options ? request->options : "");
    if (bt_trace_lock()) {
        bt_trace_span(bt_trace_this_thread(), name, began, bt_now(), &details);
        bt_trace_unlock();
    }
    bt_buffer_free(&details);
}

/* ---- The whole ---- */

void bt_trace_start(void)
{
    static const struct bt_observer observer = {note_run, note_cancel};
    if (bt_settings()->trace && bt_trace_open(bt_settings()->trace)) {
        bt_ring_init(&running);
        bt_observer = &observer;
        bt_job_observer = note_job;
    }
}

static void draw_if_unfinished(const void *tree_node, VISIT visit, int depth)
{
    (void)depth;
    struct record *record = *(void *const *)tree_node;
    if ((visit == postorder || visit == leaf) && !record->ended)
        draw(record, record->began ? "unfinished at exit" : "not started at exit");
}

__attribute__((destructor)) static void finish(void)
{
    if (!bt_trace_lock())
        return;
    twalk(events, draw_if_unfinished);
    bt_trace_close();
    bt_trace_unlock();
}
