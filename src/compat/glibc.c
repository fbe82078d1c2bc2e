#include "compat/glibc.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These two can only be approximated, so the running system's are used where it has them. */
static int (*system_clockwait)(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                               const struct timespec *);
static int (*system_addclosefrom)(posix_spawn_file_actions_t *, int);

__attribute__((constructor)) static void find_system_functions(void)
{
    system_clockwait = dlsym(RTLD_DEFAULT, "pthread_cond_clockwait");
    system_addclosefrom = dlsym(RTLD_DEFAULT, "posix_spawn_file_actions_addclosefrom_np");
    dlerror(); /* or the host would find our error there */
}

pid_t gettid(void)
{
    return syscall(SYS_gettid);
}

ssize_t getdents64(int fd, void *buffer, size_t length)
{
    return syscall(SYS_getdents64, fd, buffer, length);
}

const char *strerrordesc_np(int err)
{
    return strerror_l(err, newlocale(LC_ALL_MASK, "C", NULL)); /* a static object */
}

static _Thread_local struct walk {
    void (*action)(const void *, VISIT, void *);
    void *closure;
} *current_walk;

static void visit(const void *node, VISIT order, int depth)
{
    (void)depth;
    current_walk->action(node, order, current_walk->closure);
}

void twalk_r(const void *root, void (*action)(const void *, VISIT, void *), void *closure)
{
    struct walk *outer = current_walk;
    current_walk = &(struct walk){action, closure};
    twalk(root, visit);
    current_walk = outer;
}

enum { SECOND = 1000000000 };

static int64_t nanoseconds(const struct timespec *time)
{
    return time->tv_sec * SECOND + time->tv_nsec;
}

/* The wait is off by any step that the wall clock takes meanwhile. */
int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime)
{
    if (system_clockwait)
        return system_clockwait(cond, mutex, clock_id, abstime);

    struct timespec now, wall;
    clock_gettime(clock_id, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t due = nanoseconds(&wall) + (nanoseconds(abstime) - nanoseconds(&now));
    return pthread_cond_timedwait(cond, mutex, &(struct timespec){due / SECOND, due % SECOND});
}

/* Misses a descriptor that another thread opens without O_CLOEXEC between here and the spawn. */
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int from)
{
    if (system_addclosefrom)
        return system_addclosefrom(actions, from);

    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return errno;
    int error = 0;
    for (struct dirent *entry; !error && (entry = readdir(descriptors));) {
        char *end;
        long fd = strtol(entry->d_name, &end, 10);
        if (!*end && fd >= from)
            error = posix_spawn_file_actions_addclose(actions, fd);
    }
    closedir(descriptors);
    return error;
}
