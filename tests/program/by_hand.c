/* baton-cc's command line. */
#include "program/helpers.h"

#include "util/file.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

static char compiler[] = BATON_BUILD_DIR "/baton-cc";
static struct bt_buffer said;

static void set_up(void)
{
    enter_scratch_directory();
    write_text("two kernels.cl",
               "kernel void k(global int *out) { *out = VALUE; }\n"
               "kernel void halve(global float *v) { v[get_global_id(0)] /= 3; }");
}

static void tear_down(void)
{
    bt_buffer_free(&said);
    leave_scratch_directory();
    close_device();
}

TestSuite(by_hand, .init = set_up, .fini = tear_down, .timeout = 60);

/* Returns the exit status, and leaves both streams in `said`. */
static int run_compiler(char *const *words)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 1, "said", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, 1, 2);
    pid_t pid;
    int status;
    cr_assert_eq(posix_spawn(&pid, words[0], &files, NULL, words, (char *[]){NULL}), 0);
    cr_assert(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
    posix_spawn_file_actions_destroy(&files);

    said.size = 0;
    cr_assert(bt_read_file("said", 1 << 24, &said));
    return WEXITSTATUS(status);
}

#define BATON_CC(...) run_compiler((char *[]){compiler, __VA_ARGS__, NULL})

Test(by_hand, makes_a_binary_that_the_runtime_loads)
{
    cr_assert_eq(BATON_CC("two kernels.cl", "-D", "VALUE=sizeof \"a b\"", "-o", "out.bin"), 0);
    cr_assert_eq(said.size, 0);
    cr_assert(bt_read_file("out.bin", 1 << 24, &said));

    open_device();
    cl_program program = from_binary(&said);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(program), 4);
}

Test(by_hand, prints_code_for_the_processor_asked_for_from_source_or_binary)
{
    cr_assert_eq(BATON_CC("two kernels.cl", "-DVALUE=12345", "--emit=ir", "--kernel=k"), 0);
    ASSERT_HAS(said.data, "i32 12345");
    cr_assert_null(strstr(said.data, "fdiv"));

    cr_assert_eq(BATON_CC("two kernels.cl", "-DVALUE=1", "-o", "out.bin"), 0);
    cr_assert_eq(BATON_CC("out.bin", "--emit=assembly", "--cpu=x86-64-v3", "--local-size=64"), 0);
    ASSERT_HAS(said.data, "ymm");
    cr_assert_null(strstr(said.data, "zmm"));
}

Test(by_hand, debugging_information_names_variables_without_address_spaces)
{
    cr_assert_eq(BATON_CC("two kernels.cl", "-DVALUE=1", "-g", "-cl-opt-disable", "--emit=ir"), 0);
    ASSERT_HAS(said.data, "DILocalVariable(name: \"out\"");
    cr_assert_null(strstr(said.data, "DW_OP_xderef"));
}

Test(by_hand, explains_its_refusals)
{
    cr_assert_eq(BATON_CC("two kernels.cl", "-o", "out.bin"), 1);
    ASSERT_HAS(said.data, "two kernels.cl:1:41: error:");
    cr_assert_neq(access("out.bin", F_OK), 0);

    cr_assert_eq(BATON_CC("absent.cl"), 1);
    ASSERT_HAS(said.data, "absent.cl");
    cr_assert_eq(BATON_CC("two kernels.cl", "-DVALUE=1", "--emit=ir", "--kernel=third"), 1);
    ASSERT_HAS(said.data, "no kernel 'third'");
    cr_assert_eq(BATON_CC("two kernels.cl", "-DVALUE=1", "--emit=ir", "--cpu=z80"), 1);
    ASSERT_HAS(said.data, "z80");

    char *mistakes[] = {"--emit=llvm", "--local-size=0", "--local-size=8x8", "--fast", "-O2", "-o"};
    for (size_t i = 0; i < BT_COUNT(mistakes); i++)
        cr_assert_eq(BATON_CC("two kernels.cl", mistakes[i]), 2, "%s", mistakes[i]);
}

Test(by_hand, gives_help_and_its_version)
{
    cr_assert_eq(BATON_CC("--help"), 0);
    ASSERT_HAS(said.data, "--emit=assembly");
    cr_assert_eq(BATON_CC("--version"), 0);
    ASSERT_HAS(said.data, "baton-cc " BATON_VERSION);
}
