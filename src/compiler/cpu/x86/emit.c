#include "compiler/cpu/x86/emit.h"

#include "compiler/cpu/x86/native.h"
#include "util/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <llvm-c/Object.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool needs_libraries(LLVMMemoryBufferRef object)
{
    char *error = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &error);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    unsigned outside_sections = 0;
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
        LLVMMoveToContainingSection(section, symbol);
        outside_sections += LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
    }
    LLVMDisposeSectionIterator(section);
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeBinary(binary);
    return outside_sections > 1; /* one names the source file */
}

/* Where the loader finds a library, so that linking needs no development files. */
static const char *path_of_library(const char *name)
{
    struct link_map *map;
    void *library = dlopen(name, RTLD_LAZY);
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

/* lld writes either a file in a directory, which we may not have, or its standard output. */
static bool link_to_descriptor(LLVMMemoryBufferRef object, int input, int linked,
                               struct bt_buffer *log)
{
    static const char *const libraries[] = {"libm.so.6", "libc.so.6", "libgcc_s.so.1"};
    char input_path[32];
    snprintf(input_path, sizeof input_path, "/proc/self/fd/%d", input);
    const char *arguments[16] = {"ld.lld",      "-shared",   "--no-undefined",
                                 "--as-needed", "-znorelro", "--threads=1",
                                 "-o",          "-",         input_path};
    unsigned count = 9;
    if (needs_libraries(object))
        for (size_t i = 0; i < BT_COUNT(libraries); i++)
            count += (arguments[count] = path_of_library(libraries[i])) != NULL;

    int standard_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    bool done = dup2(linked, STDOUT_FILENO) >= 0 && bt_run_lld(arguments, count, log);
    dup2(standard_output, STDOUT_FILENO);
    close(standard_output);
    return done;
}

/* The linker's input and output are pipes, since RLIMIT_FSIZE binds even a memfd. A thread serves
 * their other ends, one after the other: lld reads all before it writes. */
struct linker_pipes {
    int input[2], output[2];
    struct bt_span object;
    struct bt_buffer *linked;
    bool is_served;
};

static void *serve_pipes(void *argument)
{
    struct linker_pipes *pipes = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* a linker that fails leaves a broken pipe */

    bool written = bt_write_descriptor(pipes->input[1], pipes->object);
    close(pipes->input[1]);
    pipes->is_served = bt_read_descriptor(pipes->output[0], SIZE_MAX, pipes->linked) && written;
    close(pipes->output[0]);
    return NULL;
}

static bool link_object(LLVMMemoryBufferRef object, struct bt_buffer *output, struct bt_buffer *log)
{
    struct linker_pipes pipes = {.input = {-1, -1},
                                 .output = {-1, -1},
                                 .object = {LLVMGetBufferStart(object), LLVMGetBufferSize(object)},
                                 .linked = output};
    pthread_t server;
    int error = pipe2(pipes.input, O_CLOEXEC) == 0 && pipe2(pipes.output, O_CLOEXEC) == 0
                    ? pthread_create(&server, NULL, serve_pipes, &pipes)
                    : errno;
    bool done = !error && link_to_descriptor(object, pipes.input[0], pipes.output[1], log);
    close(pipes.input[0]);
    close(pipes.output[1]);
    if (!error) {
        pthread_join(server, NULL);
        return done && pipes.is_served;
    }
    close(pipes.input[1]);
    close(pipes.output[0]);
    bt_buffer_printf(log, "error: cannot link the kernel: %s\n", strerror(error));
    return false;
}

bool bt_emit(const struct bt_subtarget *target, LLVMModuleRef module, enum bt_output kind,
             struct bt_buffer *output, struct bt_buffer *log)
{
    if (kind == BT_OUTPUT_IR) {
        bt_print_module(module, output);
        return true;
    }

    LLVMCodeGenFileType type = kind == BT_OUTPUT_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    LLVMMemoryBufferRef code = bt_run_back_end(&target->machine, module, type, log);
    if (!code)
        return false;
    bool done = true;
    if (kind == BT_OUTPUT_ASSEMBLY)
        bt_buffer_append(output, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    else
        done = link_object(code, output, log);
    LLVMDisposeMemoryBuffer(code);
    return done;
}
