/* Generated code is a shared object. It is loaded where most tools can see it: from the cache for
 * profilers, else from a memfd for debuggers, else into anonymous memory. */
#include "devices/cpu/code/loader.h"

#include "abi/processor.h"
#include "devices/cpu/code/elf.h"
#include "util/file.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct bt_span bt_cpu_identify(void)
{
    return bt_own_processor();
}

/* The child of a fork in the middle of dlopen() or dlclose() can hang when it next loads anything,
 * so a fork waits for ours. Not for ever: if it comes from a constructor, they wait for it. */
static pthread_rwlock_t loading = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int forking_thread; /* which has that lock for writing; 0 for none */

static void before_fork(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_rwlock_timedwrlock(&loading, &deadline) == 0)
        forking_thread = gettid();
}

static void after_fork_in_parent(void)
{
    if (forking_thread == gettid()) {
        forking_thread = 0;
        pthread_rwlock_unlock(&loading);
    }
}

static void after_fork_in_child(void)
{
    forking_thread = 0;
    loading = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void *open_library(const char *path)
{
    pthread_rwlock_rdlock(&loading);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pthread_rwlock_unlock(&loading);
    return library;
}

static void close_library(void *library)
{
    pthread_rwlock_rdlock(&loading);
    dlclose(library);
    pthread_rwlock_unlock(&loading);
}

/* dlopen() answers a name that it has seen with the library that it loaded then, and descriptors
 * are reused. So each name is spelled differently, with a serial number in "/." and "//". It goes
 * by ids because a debugger opens it too, and by thread because the main one may have left. */
static bool name_descriptor(struct bt_buffer *name, int fd)
{
    static atomic_uint_fast64_t serial;
    char thread[64];
    ssize_t length = readlink("/proc/thread-self", thread, sizeof thread);
    if (length <= 0)
        return false;

    bt_buffer_printf(name, "/proc/%.*s/fd", (int)length, thread);
    for (uint64_t bits = ++serial; bits; bits >>= 1)
        bt_buffer_append(name, bits & 1 ? "/." : "//", 2);
    bt_buffer_printf(name, "/%d", fd);
    return !name->failed;
}

static void *open_from_memfd(struct bt_span object)
{
    int fd = memfd_create("baton-kernel", MFD_CLOEXEC);
    if (fd < 0)
        return NULL;

    struct bt_buffer name = {0};
    bool is_ready = bt_write_descriptor(fd, object) && name_descriptor(&name, fd);
    void *library = is_ready ? open_library(name.data) : NULL;
    bt_buffer_free(&name);
    close(fd);
    return library;
}

static const struct bt_kernel_code *load(struct bt_library *library, struct bt_span object,
                                         const char *path, struct bt_buffer *log)
{
    if ((path && (library->handle = open_library(path))) ||
        (library->handle = open_from_memfd(object))) {
        const struct bt_kernel_code *entry = dlsym(library->handle, BT_KERNEL_SYMBOL);
        if (!entry) {
            bt_buffer_printf(log, "error: the kernel's code has no entry point\n");
            close_library(library->handle);
        }
        return entry;
    }

    pthread_rwlock_rdlock(&loading);
    const struct bt_kernel_code *entry =
        bt_load_elf(object, BT_KERNEL_SYMBOL, &library->mapping, log);
    pthread_rwlock_unlock(&loading);
    return entry;
}

bool bt_cpu_load(struct bt_code *code, struct bt_span object, const char *path,
                 struct bt_buffer *log)
{
    struct bt_library library = {0};
    const struct bt_kernel_code *entry = load(&library, object, path, log);
    if (!entry)
        return false;
    *code = (struct bt_code){entry, library};
    return true;
}

void bt_cpu_unload(struct bt_code *code)
{
    if (code->library.handle)
        close_library(code->library.handle);
    else if (code->library.mapping.size)
        munmap((void *)code->library.mapping.data, code->library.mapping.size);
}
