/* Generated code is a shared object: from the cache where that can be mapped, else from memory. */
#include "devices/cpu/kernel.h"

#include "util/file.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint32_t identity[12];

/* The model and its features, without what differs from core to core. */
static void read_identity(void)
{
    uint32_t unused, *id = identity;
    __get_cpuid(1, &id[0], &unused, &id[1], &id[2]);
    __get_cpuid_count(7, 0, &unused, &id[3], &id[4], &id[5]);
    __get_cpuid_count(7, 1, &id[6], &unused, &unused, &id[7]);
    __get_cpuid(0x80000001, &unused, &unused, &id[8], &id[9]);
    if (id[1] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(id[10]), "=d"(id[11]) : "c"(0));
}

struct bt_span bt_cpu_identify(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_identity);
    return (struct bt_span){(const char *)identity, sizeof identity};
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
 * by process id because a debugger opens it too, and would find itself under /proc/self. */
static void name_descriptor(struct bt_buffer *name, int fd)
{
    static atomic_uint_fast64_t serial;
    char process[16] = "self";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    if (length > 0)
        process[length] = '\0';

    bt_buffer_printf(name, "/proc/%s/fd", process);
    for (uint64_t bits = ++serial; bits; bits >>= 1)
        bt_buffer_append(name, bits & 1 ? "/." : "//", 2);
    bt_buffer_printf(name, "/%d", fd);
}

static void *open_from_memory(struct bt_span object, struct bt_buffer *log)
{
    int fd = memfd_create("baton-kernel", MFD_CLOEXEC);
    struct bt_buffer name = {0};
    void *library = NULL;
    if (fd < 0 || !bt_write_descriptor(fd, object)) {
        bt_buffer_printf(log, "error: no room for the kernel's code: %s\n", strerrordesc_np(errno));
    } else {
        name_descriptor(&name, fd);
        log->failed |= name.failed;
        if (!name.failed && !(library = open_library(name.data)))
            bt_buffer_printf(log, "error: cannot load the kernel's code: %s\n", dlerror());
    }
    bt_buffer_free(&name);
    if (fd >= 0)
        close(fd);
    return library;
}

bool bt_cpu_load(struct bt_code *code, struct bt_span object, const char *path,
                 struct bt_buffer *log)
{
    void *library = path ? open_library(path) : NULL;
    if (!library && !(library = open_from_memory(object, log)))
        return false;

    const struct bt_kernel_code *entry = dlsym(library, BT_KERNEL_SYMBOL);
    if (!entry) {
        bt_buffer_printf(log, "error: the kernel's code has no entry point\n");
        close_library(library);
        return false;
    }
    code->library = library;
    atomic_store_explicit(&code->entry, entry, memory_order_release);
    return true;
}

void bt_cpu_unload(struct bt_code *code)
{
    if (code->library)
        close_library(code->library);
}
