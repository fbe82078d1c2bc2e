#include "spirv/modules.h"

#include "util/file.h"

#include <spawn.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <sys/wait.h>

static struct bt_buffer last;

struct bt_buffer *compile_module(const char *source, const char *option)
{
    FILE *input = tmpfile(), *output = tmpfile();
    cr_assert(input && output && fputs(source, input) >= 0 && fseek(input, 0, SEEK_SET) == 0);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(output), STDOUT_FILENO);
    char *words[] = {
        CLANG, "--target=spirv64", "-cl-std=CL3.0", (char *)option, "-c", "-xcl", "-", "-o-", NULL};
    pid_t child;
    int status;
    cr_assert_eq(posix_spawn(&child, CLANG, &files, NULL, words, environ), 0);
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    posix_spawn_file_actions_destroy(&files);

    last.size = 0;
    cr_assert(lseek(fileno(output), 0, SEEK_SET) == 0 &&
              bt_read_descriptor(fileno(output), 1 << 24, &last));
    fclose(input);
    fclose(output);
    return &last;
}

struct bt_buffer *assemble_module(const char *text, unsigned minor)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_binary binary = NULL;
    spv_diagnostic fault = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &fault) != SPV_SUCCESS)
        cr_assert_fail("%s", fault->error);

    last.size = 0;
    bt_buffer_append(&last, binary->code, binary->wordCount * sizeof *binary->code);
    words_of(&last)[VERSION_WORD] = 1 << 16 | minor << 8;
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return &last;
}

cl_program from_module(const struct bt_buffer *module)
{
    return KEEP(CL_MAKE(clCreateProgramWithIL, cl.context, module->data, module->size));
}

cl_program build_module(const struct bt_buffer *module, const char *options)
{
    cl_program program = from_module(module);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        cr_assert_fail("%s", log_of(program));
    return program;
}
