#include "program/helpers.h"

#include "util/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

/* Each level multiplies the tokens of the #if by ten, and none of them is kept. */
const char endless_source[] = "#define A 0+0+0+0+0+0+0+0+0+0+\n"
                              "#define B A A A A A A A A A A\n#define C B B B B B B B B B B\n"
                              "#define D C C C C C C C C C C\n#define E D D D D D D D D D D\n"
                              "#define F E E E E E E E E E E\n#define G F F F F F F F F F F\n"
                              "#define H G G G G G G G G G G\n#define I H H H H H H H H H H\n"
                              "#if I I I I I I I I I I 0\n#endif\n";

cl_program new_program(const char *source)
{
    return KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
}

const char *log_of(cl_program program)
{
    static char log[1 << 16];
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

void expect_refusal(const char *source, const char *options, cl_int expected, const char *words)
{
    cl_program program = new_program(source);
    CL_FAILS(clBuildProgram(program, 0, NULL, options, NULL, NULL), expected);
    ASSERT_HAS(log_of(program), words);
    cr_assert_eq(
        CL_INFO(cl_int, clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_STATUS),
        CL_BUILD_ERROR);
}

int result_of(cl_program program)
{
    int result;
    cl_mem out = make_buffer(sizeof result, NULL);
    cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");
    SET_ARGS(kernel, ARG(out));
    launch(kernel, 1, 0);
    CL_OK(clReleaseKernel(kernel));
    read_buffer(out, &result, sizeof result);
    return result;
}

int evaluate(const char *preamble, const char *expression, const char *options)
{
    struct bt_buffer source = {0};
    bt_buffer_printf(&source, "%s\nkernel void k(global int *out) { *out = %s; }", preamble,
                     expression);
    cl_program program = build_program(source.data, options);
    bt_buffer_free(&source);
    return result_of(program);
}

struct bt_buffer binary_of(cl_program program)
{
    struct bt_buffer binary = {0};
    char *bytes = bt_buffer_extend(
        &binary, CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    return binary;
}

cl_program from_binary(const struct bt_buffer *binary)
{
    const unsigned char *bytes = (const unsigned char *)binary->data;
    return KEEP(
        CL_MAKE(clCreateProgramWithBinary, cl.context, 1, &cl.device, &binary->size, &bytes, NULL));
}

static char scratch[] = "/tmp/baton-test-XXXXXX";

void enter_scratch_directory(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void leave_scratch_directory(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    cr_assert(fd >= 0 && bt_write_descriptor(fd, (struct bt_span){bytes, size}), "%s", path);
    close(fd);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

int in_child(int (*body)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(50);
        _exit(body());
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status), "the child died of signal %d", WTERMSIG(status));
    return WEXITSTATUS(status);
}

static bool is_running_child(const char *stat_path)
{
    struct bt_buffer line = {0};
    const char *end = bt_read_file(stat_path, 4096, &line) ? strrchr(line.data, ')') : NULL;
    bool found = end && end[2] != 'Z' && strtol(end + 3, NULL, 10) == getpid();
    bt_buffer_free(&line);
    return found;
}

size_t find_compilers(pid_t *pids, size_t capacity)
{
    glob_t processes;
    size_t count = 0;
    if (glob("/proc/[0-9]*/stat", 0, NULL, &processes) != 0)
        return 0;
    for (size_t i = 0; i < processes.gl_pathc && count < capacity; i++)
        if (is_running_child(processes.gl_pathv[i]))
            pids[count++] = strtol(processes.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    globfree(&processes);
    return count;
}
