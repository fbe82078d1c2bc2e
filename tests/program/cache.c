/* The disk cache. Each run of the runtime is a child process, as a user's would be. */
#include "program/helpers.h"

#include "util/file.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void set_up(void)
{
    enter_scratch_directory();
    setenv("BATON_CACHE_DIR", "cache", true);
}

TestSuite(cache, .init = set_up, .fini = leave_scratch_directory, .timeout = 60);

/* A run's exit status is its kernel's result, with this added if it started the compiler. */
enum { COMPILED = 100, FAILED = 99 };

static const char *source = "kernel void k(global int *out) { *out = VALUE; }";
static const char *options = "-DVALUE=1";

static cl_program build_quietly(void)
{
    if (!cl.context) {
        cl.context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
        clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, sizeof cl.device, &cl.device, NULL);
    }
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return program;
}

static int build_and_run(void)
{
    int result = FAILED;
    cl_kernel kernel = clCreateKernel(build_quietly(), "k", NULL);
    cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    clSetKernelArgSVMPointer(kernel, 0, &result);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    clFinish(queue);
    return result + (find_compilers(&(pid_t){0}, 1) ? COMPILED : 0);
}

#define EXPECT_RUN(status) cr_assert_eq(in_child(build_and_run), status)

/* Calls `change` on each file that matches, and returns their total size. */
static size_t for_each_file(const char *pattern, void (*change)(const char *path, size_t size))
{
    glob_t files;
    size_t total = 0;
    if (glob(pattern, 0, NULL, &files) != 0)
        return 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat file;
        cr_assert_eq(stat(files.gl_pathv[i], &file), 0);
        total += file.st_size;
        if (change)
            change(files.gl_pathv[i], file.st_size);
    }
    globfree(&files);
    return total;
}

Test(cache, a_warm_start_runs_no_compiler_and_any_change_does)
{
    EXPECT_RUN(COMPILED + 1);
    EXPECT_RUN(1);
    options = "-DVALUE=2";
    EXPECT_RUN(COMPILED + 2);
    source = "kernel void k(global int *out) { *out = VALUE + 1; }";
    EXPECT_RUN(COMPILED + 3);
    setenv("BATON_CPU", "x86-64-v2", true);
    EXPECT_RUN(COMPILED + 3);
    EXPECT_RUN(3);
}

static const char *awaited_file;

/* Runs a small launch until a file matches that, or else once. */
static int run_hot_kernel(void)
{
    source = "kernel void k(global int *v) { for (int i = 0; i < 99999; i++) *v = *v * 3 + i; }";
    cl_kernel kernel = clCreateKernel(build_quietly(), "k", NULL);
    cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(cl.context, 0, sizeof(int), 0));
    do {
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){2}, &(size_t){2}, 0, NULL, NULL);
        clFinish(queue);
    } while (awaited_file && glob(awaited_file, 0, NULL, &(glob_t){0}) != 0);
    _exit(find_compilers(&(pid_t){0}, 1) ? COMPILED : 0);
}

Test(cache, a_later_run_starts_on_the_code_that_an_earlier_one_was_waiting_for)
{
    awaited_file = "cache/*.wanted";
    cr_assert_eq(in_child(run_hot_kernel), COMPILED);
    glob_t marks;
    if (glob(awaited_file, 0, NULL, &marks) != 0)
        cr_skip_test("the code came before the process had ended");
    char *mark = marks.gl_pathv[0];

    awaited_file = NULL;
    in_child(run_hot_kernel);
    cr_expect_neq(access(mark, F_OK), 0);
    *strrchr(mark, '.') = '\0';
    cr_expect_eq(access(mark, F_OK), 0);
    cr_expect_eq(in_child(run_hot_kernel), 0);
    globfree(&marks);
}

Test(cache, notices_headers_that_change_appear_and_go)
{
    source = "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }";
    options = "-I first -I second";
    mkdir("second", 0700);
    write_text("second/value.h", "#define VALUE 1");
    EXPECT_RUN(COMPILED + 1);
    EXPECT_RUN(1);

    write_text("second/value.h", "#define VALUE 2");
    EXPECT_RUN(COMPILED + 2);
    mkdir("first", 0700);
    write_text("first/value.h", "#define VALUE 3");
    EXPECT_RUN(COMPILED + 3);
    write_text("value.h", "#define VALUE 4");
    EXPECT_RUN(COMPILED + 4);
    unlink("value.h");
    EXPECT_RUN(COMPILED + 3);
}

static void cut(const char *path, size_t size)
{
    cr_assert_eq(truncate(path, size / 2), 0);
}

static void flip_a_bit(const char *path, size_t size)
{
    FILE *file = fopen(path, "r+");
    fseek(file, size / 2, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, size / 2, SEEK_SET);
    fputc(byte ^ 1, file);
    fclose(file);
}

static void open_to_all(const char *path, size_t size)
{
    (void)size;
    chmod(path, 0666);
}

Test(cache, entries_that_are_damaged_or_writable_by_others_are_replaced)
{
    void (*const damages[])(const char *, size_t) = {cut, flip_a_bit, open_to_all};
    EXPECT_RUN(COMPILED + 1);
    for (size_t i = 0; i < BT_COUNT(damages); i++) {
        cr_assert_gt(for_each_file("cache/*", damages[i]), 0);
        EXPECT_RUN(COMPILED + 1);
        EXPECT_RUN(1);
    }
}

static void use_home(const char *name)
{
    char home[256];
    cr_assert(getcwd(home, sizeof home / 2));
    snprintf(home + strlen(home), sizeof home / 2, "/%s", name);
    unsetenv("BATON_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", home, true);
}

Test(cache, is_private_and_unused_if_others_can_write_to_it)
{
    use_home("home");
    EXPECT_RUN(COMPILED + 1);
    struct stat directory;
    cr_assert_eq(stat("home/.cache/baton", &directory), 0);
    cr_assert_eq(directory.st_mode & 0777, 0700);

    chmod("home/.cache/baton", 0770);
    EXPECT_RUN(COMPILED + 1);
    chmod("home/.cache/baton", 0700);
    chmod("home", 0777);
    EXPECT_RUN(COMPILED + 1);
    chmod("home", 0755);
    EXPECT_RUN(1);
}

Test(cache, is_optional)
{
    setenv("BATON_CACHE", "0", true);
    EXPECT_RUN(COMPILED + 1);
    cr_assert_neq(access("cache", F_OK), 0);

    unsetenv("BATON_CACHE");
    write_text("file", "");
    use_home("file");
    EXPECT_RUN(COMPILED + 1);
    unsetenv("HOME");
    EXPECT_RUN(COMPILED + 1);
}

static int run_without_room_for_files(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
    cl_build_status status = CL_BUILD_NONE;
    cl_program program = build_quietly();
    clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                          NULL);
    return status != CL_BUILD_SUCCESS;
}

Test(cache, a_build_that_cannot_be_stored_succeeds_and_leaves_nothing)
{
    cr_assert_eq(in_child(run_without_room_for_files), 0);
    cr_assert_eq(for_each_file("cache/*", NULL), 0);
}

static int build_many_large_programs(void)
{
    static char text[64];
    source = "constant char big[100000] = {[0 ... 99999] = VALUE};"
             "kernel void k(global int *p) { *p = big[*p]; }";
    options = text;
    for (int i = 1; i <= 30; i++) {
        snprintf(text, sizeof text, "-DVALUE=%d", i);
        build_quietly();
    }
    return 0;
}

Test(cache, stays_within_its_size_and_spares_other_files)
{
    setenv("BATON_CACHE_SIZE", "1", true);
    mkdir("cache", 0700);
    write_text("cache/notes.txt", "mine");
    in_child(build_many_large_programs);

    size_t size = for_each_file("cache/*", NULL);
    cr_assert(size > 1 << 19 && size <= 1 << 20, "%zu bytes", size);
    cr_assert_eq(access("cache/notes.txt", F_OK), 0);
}

static int run_without_compiler(void)
{
    char log[512] = "";
    cl_program program = build_quietly();
    clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    return !strstr(log, "cannot start the compiler") || !strstr(log, "/baton-cc");
}

Test(cache, a_library_without_its_compiler_says_so)
{
    struct bt_buffer library = {0};
    cr_assert(bt_read_file(BATON_BUILD_DIR "/libbaton.so", 1 << 28, &library));
    write_bytes("libbaton.so", library.data, library.size);
    bt_buffer_free(&library);
    write_text("baton.icd", "./libbaton.so\n");
    setenv("OCL_ICD_VENDORS", ".", true);
    cr_assert_eq(in_child(run_without_compiler), 0);
}
