/* The trace's file, in the JSON array form of the Trace Event Format. Readers accept one that lacks
 * its end, so that of a process that crashes or is killed can be read. */
#pragma once

#include "util/buffer.h"

/* Viewers group tracks by what the format calls a process. */
enum bt_track_group { BT_QUEUE_TRACKS = 1, BT_THREAD_TRACKS, BT_UNFINISHED_TRACKS };

struct bt_track {
    enum bt_track_group group;
    unsigned number; /* unique in the file */
};

/* Says on standard error why not. */
bool bt_trace_open(const char *path);

/* One lock guards the file, and the records of trace.c. No other is taken under it. This returns
 * false, without the lock, once the file is closed, and in a forked child. */
bool bt_trace_lock(void);
void bt_trace_unlock(void);

/* ---- These need the lock. ---- */

struct bt_track bt_trace_new_track(enum bt_track_group group, const char *name);
struct bt_track bt_trace_this_thread(void);

/* `details` holds the members of a JSON object. */
void bt_trace_span(struct bt_track track, const char *name, uint64_t began, uint64_t ended,
                   const struct bt_buffer *details);
void bt_trace_mark(struct bt_track track, const char *name, uint64_t time);

/* Between the spans that are under way at those times. */
void bt_trace_arrow(struct bt_track from, uint64_t leaves, struct bt_track to, uint64_t arrives);

/* Writes everything out now, and after it what is under way, which the next write replaces. So the
 * file ends with the commands that were running when its process died. */
struct bt_unfinished {
    const char *name;
    uint64_t number, began;
};
void bt_trace_write_unfinished(const struct bt_unfinished *commands, size_t count);

void bt_trace_close(void);
