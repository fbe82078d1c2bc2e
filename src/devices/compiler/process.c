#include "devices/compiler/process.h"

#include "abi/protocol.h"
#include "os/affinity.h"
#include "os/clock.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 32, ABANDON_CHECK = 10 * BT_MILLISECOND };

/* A process exits by itself when idle, which wakes nobody here. It is reaped when its slot is next
 * used. While a slot is `busy`, only its user touches it. */
struct slot {
    bool busy;
    pid_t pid; /* 0 for none */
    int socket;
};

static char compiler_path[PATH_MAX];
static struct slot slots[MAX_PROCESSES];
static pthread_cond_t slot_freed = PTHREAD_COND_INITIALIZER;

/* Guards `busy`, and is held while a socket is made or closed, so that a fork sees all or none. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_parents_processes(void)
{
    for (size_t i = 0; i < MAX_PROCESSES; i++) {
        if (slots[i].pid)
            close(slots[i].socket);
        slots[i] = (struct slot){0};
    }
    slot_freed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    release_lock();
}

/* baton-cc lies beside this library, whose name may be relative to where the host is just now. */
__attribute__((constructor)) static void set_up(void)
{
    static const char name[] = "/baton-cc";
    Dl_info library;
    if (dladdr(compiler_path, &library) && realpath(library.dli_fname, compiler_path) &&
        strlen(compiler_path) + sizeof name <= sizeof compiler_path)
        memcpy(strrchr(compiler_path, '/'), name, sizeof name);
    pthread_atfork(take_lock, release_lock, forget_parents_processes);
}

struct bt_hash bt_compiler_identity(void)
{
    struct stat file = {0};
    stat(compiler_path, &file);
    int64_t stamp[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    return bt_hash_more(bt_hash((struct bt_span){BATON_VERSION, sizeof BATON_VERSION}),
                        (struct bt_span){(const char *)stamp, sizeof stamp});
}

/* The child gets nothing of the host's: no descriptor, signal setting or environment (which may
 * preload libraries), and no signal from its terminal. Returns an errno. */
static int spawn(int socket, pid_t *pid)
{
    /* LLVM allocates small blocks by the million, and is some 4% faster for this. */
    char *environment[] = {
        "GLIBC_TUNABLES=glibc.malloc.tcache_count=1000:glibc.malloc.top_pad=4194304", NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && !error; fd++)
        error = posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawn(pid, compiler_path, &files, &attributes,
                            (char *[]){compiler_path, BT_SERVE_OPTION, NULL}, environment);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* A host that has closed its standard streams must not find itself printing to the compiler. */
static int above_standard_streams(int fd)
{
    if (fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* Returns an errno. */
static int start_process(struct slot *slot)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    pid_t pid;
    int ours = above_standard_streams(ends[0]);
    int error = ours < 0 ? EMFILE : spawn(ends[1], &pid);
    close(ends[1]);
    if (error) {
        if (ours >= 0)
            close(ours);
        return error;
    }
    struct timeval limit = {.tv_sec = bt_settings()->compile_seconds};
    setsockopt(ours, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    slot->pid = pid;
    slot->socket = ours;
    return 0;
}

/* Returns how the process ended, or -1 where the host has reaped it. One that may still be running
 * is killed, but only if it is still our child: otherwise its id may be another's by now. */
static int end_process(struct slot *slot)
{
    pid_t pid = slot->pid;
    int status = -1;
    if (waitpid(pid, &status, WNOHANG) == 0) {
        kill(pid, SIGKILL);
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    take_lock();
    close(slot->socket);
    slot->pid = 0;
    release_lock();
    return status;
}

/* Prefers one with a process. */
static struct slot *find_free_slot(unsigned limit)
{
    struct slot *found = NULL;
    for (unsigned i = 0; i < BT_MIN(limit, MAX_PROCESSES); i++)
        if (!slots[i].busy && (!found || (slots[i].pid && !found->pid)))
            found = &slots[i];
    return found;
}

static struct slot *take_slot(unsigned limit)
{
    struct slot *slot;
    take_lock();
    while (!(slot = find_free_slot(limit)))
        pthread_cond_wait(&slot_freed, &lock);
    slot->busy = true;
    release_lock();
    return slot;
}

static void give_back(struct slot *slot)
{
    take_lock();
    slot->busy = false;
    pthread_cond_signal(&slot_freed);
    release_lock();
}

static cl_int explain_no_start(int error, struct bt_buffer *log)
{
    bt_buffer_printf(log, "error: cannot start the compiler %s: %s\n", compiler_path,
                     strerrordesc_np(error));
    if (error == ENOMEM)
        return CL_OUT_OF_HOST_MEMORY;
    return error == EMFILE || error == ENFILE || error == EAGAIN || error == EBADF
               ? CL_OUT_OF_RESOURCES
               : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int end_and_explain(struct slot *slot, int error, struct bt_buffer *log)
{
    int status = end_process(slot);
    if (error == ENOMEM)
        return CL_OUT_OF_HOST_MEMORY;

    if (error == ECANCELED)
        bt_buffer_printf(log, "error: the job was called off\n");
    else if (error == EAGAIN)
        bt_buffer_printf(log, "error: the compiler passed its time limit of %u s (%s)\n",
                         bt_settings()->compile_seconds, "BATON_COMPILE_SECONDS");
    else if (status != -1 && WIFSIGNALED(status))
        bt_buffer_printf(log, "error: the compiler crashed with signal %d\n", WTERMSIG(status));
    else if (status != -1 && WEXITSTATUS(status) == BT_EXIT_OUT_OF_MEMORY)
        bt_buffer_printf(log, "error: the compiler ran out of memory; its limit is %d GiB\n",
                         BT_COMPILER_MEMORY_GIB);
    else if (status != -1 && WEXITSTATUS(status) == BT_EXIT_USAGE)
        bt_buffer_printf(log, "error: %s is not of Baton %s\n", compiler_path, BATON_VERSION);
    else
        bt_buffer_printf(log, "error: the compiler crashed\n");
    return CL_BUILD_PROGRAM_FAILURE;
}

/* Returns whether the process has taken the job on. */
static bool offer(const struct slot *slot, struct bt_span request, struct bt_buffer *answer)
{
    return bt_send_message(slot->socket, request) && bt_receive_message(slot->socket, answer);
}

/* The socket's own limit would start afresh after each of the host's signals. */
static bool await_answer(const struct slot *slot, const atomic_bool *is_abandoned,
                         struct bt_buffer *answer)
{
    uint64_t deadline = bt_deadline_in((uint64_t)bt_settings()->compile_seconds * BT_SECOND);
    struct pollfd watch = {.fd = slot->socket, .events = POLLIN};
    for (uint64_t now; (now = bt_now()) < deadline;) {
        uint64_t patience = is_abandoned ? BT_MIN(deadline - now, ABANDON_CHECK) : deadline - now;
        int ready = poll(&watch, 1, (int)bt_divide_up(patience, BT_MILLISECOND));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return bt_receive_message(slot->socket, answer);
        if (is_abandoned && *is_abandoned) {
            errno = ECANCELED;
            return false;
        }
    }
    errno = EAGAIN;
    return false;
}

static cl_int exchange(struct slot *slot, struct bt_span request, const atomic_bool *is_abandoned,
                       struct bt_buffer *response, struct bt_buffer *log)
{
    if (slot->pid && !offer(slot, request, response)) {
        if (errno != EPIPE)
            return end_and_explain(slot, errno, log);
        end_process(slot);
    }

    if (!slot->pid) {
        take_lock();
        int error = start_process(slot);
        release_lock();
        if (error)
            return explain_no_start(error, log);
        if (!offer(slot, request, response))
            return end_and_explain(slot, errno, log);
    }
    bt_copy_affinity_to(slot->pid); /* it may have started before the host's mask changed */
    return await_answer(slot, is_abandoned, response) ? CL_SUCCESS
                                                      : end_and_explain(slot, errno, log);
}

cl_int bt_exchange(struct bt_span request, unsigned limit, const atomic_bool *is_abandoned,
                   struct bt_buffer *response, struct bt_buffer *log)
{
    struct slot *slot = take_slot(limit);
    cl_int err = exchange(slot, request, is_abandoned, response, log);
    give_back(slot);
    return err;
}
