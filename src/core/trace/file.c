#include "core/trace/file.h"

#include "os/fork.h"
#include "os/lock.h"
#include "util/file.h"
#include "util/json.h"
#include "util/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_UNWRITTEN = 64 << 10, LONGEST_UNWRITTEN = 20 * BT_MILLISECOND, FIRST_TRACK = 10 };

static struct {
    struct bt_lock lock;
    bool is_open;
    int fd;
    struct bt_buffer unwritten;
    struct bt_buffer tail; /* the entries of what is under way */
    uint64_t kept, size;   /* of the file: without the tail and what pads it, and with */
    uint64_t opened, last_written, max_size;
    unsigned tracks, arrows;
} file;

BT_IN_FORKED_CHILD(leave_file_to_parent)
{
    if (file.is_open)
        close(file.fd);
    file.is_open = false;
    file.lock = (struct bt_lock){0};
}

static void give_up(const char *reason)
{
    bt_complain("BATON_TRACE ends here: %s", reason);
    close(file.fd);
    file.is_open = false;
}

static void write_out(void)
{
    int saved_errno = errno;
    uint64_t start = file.kept;
    file.kept += file.unwritten.size;
    bt_buffer_append(&file.unwritten, file.tail.data, file.tail.size);
    if (start + file.unwritten.size < file.size) /* blanks cover what is left of the last tail */
        bt_buffer_printf(&file.unwritten, "%*s", (int)(file.size - start - file.unwritten.size),
                         "");
    file.size = start + file.unwritten.size;

    /* The limit on the size of files would cut an entry in two. */
    if (file.unwritten.failed || file.size > file.max_size)
        give_up(strerror(file.unwritten.failed ? ENOMEM : EFBIG));
    else if (lseek(file.fd, (off_t)start, SEEK_SET) < 0 ||
             !bt_write_descriptor(file.fd, bt_buffer_span(&file.unwritten)))
        give_up(strerror(errno));
    file.unwritten.size = 0;
    file.last_written = bt_now();
    errno = saved_errno;
}

bool bt_trace_lock(void)
{
    bt_lock(&file.lock);
    bool is_open = file.is_open;
    if (!is_open)
        bt_unlock(&file.lock);
    return is_open;
}

void bt_trace_unlock(void)
{
    if (file.is_open &&
        (file.unwritten.size >= MAX_UNWRITTEN || bt_now() - file.last_written >= LONGEST_UNWRITTEN))
        write_out();
    bt_unlock(&file.lock);
}

/* ---- Entries ---- */

static void begin_entry(char phase, struct bt_track track, const char *name)
{
    bt_buffer_printf(&file.unwritten, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%u,\"name\":", phase,
                     track.group, track.number);
    bt_json_string(&file.unwritten, name);
}

/* In microseconds, and not as a float, which the host's locale might give a comma. */
static void add_time(const char *key, uint64_t time)
{
    bt_buffer_printf(&file.unwritten, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, time / 1000,
                     time % 1000);
}

static void give_name(struct bt_track track, const char *kind, const char *name)
{
    begin_entry('M', track, kind);
    bt_buffer_printf(&file.unwritten, ",\"args\":{\"name\":");
    bt_json_string(&file.unwritten, name);
    bt_buffer_printf(&file.unwritten, "}}");
}

struct bt_track bt_trace_new_track(enum bt_track_group group, const char *name)
{
    struct bt_track track = {group, FIRST_TRACK + file.tracks++};
    give_name(track, "thread_name", name);
    return track;
}

struct bt_track bt_trace_this_thread(void)
{
    static _Thread_local struct bt_track own;
    if (!own.number) {
        char name[16] = "";
        prctl(PR_GET_NAME, name);
        own = bt_trace_new_track(BT_THREAD_TRACKS, name);
    }
    return own;
}

void bt_trace_span(struct bt_track track, const char *name, uint64_t began, uint64_t ended,
                   const struct bt_buffer *details)
{
    begin_entry('X', track, name);
    add_time("ts", began - file.opened);
    add_time("dur", ended - began);
    bt_buffer_printf(&file.unwritten, ",\"args\":{%s}}",
                     details->size && !details->failed ? details->data : "");
}

void bt_trace_mark(struct bt_track track, const char *name, uint64_t time)
{
    begin_entry('i', track, name);
    add_time("ts", time - file.opened);
    bt_buffer_printf(&file.unwritten, ",\"s\":\"t\"}");
}

static void add_arrow_end(char phase, struct bt_track track, uint64_t time)
{
    begin_entry(phase, track, "wait");
    add_time("ts", time - file.opened);
    bt_buffer_printf(&file.unwritten, ",\"cat\":\"dependency\",\"id\":%u,\"bp\":\"e\"}",
                     file.arrows);
}

void bt_trace_arrow(struct bt_track from, uint64_t leaves, struct bt_track to, uint64_t arrives)
{
    file.arrows++;
    add_arrow_end('s', from, leaves);
    add_arrow_end('f', to, arrives);
}

void bt_trace_write_unfinished(const struct bt_unfinished *commands, size_t count)
{
    size_t start = file.unwritten.size;
    if (count)
        give_name((struct bt_track){BT_UNFINISHED_TRACKS, 0}, "process_name",
                  "Running when the trace ended");
    for (size_t i = 0; i < count; i++) {
        begin_entry('B', (struct bt_track){BT_UNFINISHED_TRACKS, (unsigned)commands[i].number},
                    commands[i].name);
        add_time("ts", commands[i].began - file.opened);
        bt_buffer_printf(&file.unwritten,
                         ",\"args\":{\"event\":%" PRIu64 ",\"status\":\"CL_RUNNING\"}}",
                         commands[i].number);
    }
    file.tail.size = 0;
    if (!file.unwritten.failed && count)
        bt_buffer_append(&file.tail, file.unwritten.data + start, file.unwritten.size - start);
    file.unwritten.size = start;
    write_out();
}

/* ---- Opening and closing ---- */

/* Fails with EWOULDBLOCK if another process is tracing to that file. */
static bool take_file(const char *path)
{
    file.fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file.fd < 0)
        return false;
    if ((flock(file.fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        ftruncate(file.fd, 0) == 0)
        return true;
    int reason = errno;
    close(file.fd);
    errno = reason;
    return false;
}

bool bt_trace_open(const char *path)
{
    char own_path[PATH_MAX + 16];
    snprintf(own_path, sizeof own_path, "%s.%d", path, getpid());
    if (!take_file(path) && !(errno == EWOULDBLOCK && take_file(own_path))) {
        bt_complain("ignoring BATON_TRACE=%.256s: %s", path,
                    errno == EINVAL ? "not a regular file" : strerror(errno));
        return false;
    }
    struct rlimit size = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &size);
    file.max_size = size.rlim_cur;
    file.is_open = true;
    file.opened = bt_now();

    bt_buffer_printf(&file.unwritten,
                     "[{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\","
                     "\"args\":{\"name\":\"Queues\"}}",
                     BT_QUEUE_TRACKS);
    give_name((struct bt_track){BT_THREAD_TRACKS, 0}, "process_name", "Threads");
    return true;
}

void bt_trace_close(void)
{
    bt_buffer_printf(&file.unwritten, "\n]\n");
    bt_buffer_free(&file.tail);
    write_out();
    if (file.is_open)
        close(file.fd);
    file.is_open = false;
    bt_buffer_free(&file.unwritten);
}
