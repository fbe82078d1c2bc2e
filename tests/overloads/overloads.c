/* Calls every overload in Clang's opencl-c.h for our features, and in our extensions.cl, and looks
 * for the symbols that those calls become in the built-in library. */
#include "abi/features.h"
#include "compiler/builtins/library.h"

#include <criterion/criterion.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(overloads, .timeout = 120);

static FILE *run_clang(const char *standard, const char *action, const char *option, FILE *source)
{
    struct bt_buffer enabled = {0};
    bt_buffer_printf(&enabled, "-cl-ext=-all");
    // clang-format off
    const char *arguments[256] = {
        CLANG, "-cc1", "-triple", "spir64", "-U__SPIR__", "-xcl", "-O0", "-w",
        "-finclude-default-header", "-isystem", CLANG_HEADERS, standard, action, option,
        "-include", EXTENSIONS_HEADER,
    };
    // clang-format on
    size_t count = 0;
    while (arguments[count])
        count++;
    for (size_t i = 0; i < bt_feature_count; i++) {
        const struct bt_feature *feature = &bt_features[i];
        if (!(feature->flags & BT_IN_LANGUAGE))
            continue;
        bt_buffer_printf(&enabled, ",+%s", feature->name);
        if (feature->flags & BT_EXTENSION || !strstr(standard, "CL1.")) {
            arguments[count++] = "-D";
            arguments[count++] = feature->name;
        }
    }
    arguments[count] = enabled.data;

    FILE *output = tmpfile();
    cr_assert(output && fseek(source, 0, SEEK_SET) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child;
    int status;
    cr_assert_eq(posix_spawn(&child, CLANG, &actions, NULL, (char **)arguments, environ), 0);
    cr_assert(waitpid(child, &status, 0) == child && status == 0, "clang %s failed", action);
    posix_spawn_file_actions_destroy(&actions);
    bt_buffer_free(&enabled);
    cr_assert_eq(fseek(output, 0, SEEK_SET), 0);
    return output;
}

/* From a line that ends in: name 'result (type, type)' */
static void write_call(FILE *source, char *declaration, unsigned index)
{
    char *signature = strchr(declaration, '\'');
    signature[-1] = '\0';
    const char *name = strrchr(declaration, ' ') + 1;
    char *types = strchr(signature, '(') + 1;
    *strchr(types, ')') = '\0';

    unsigned count = 0;
    fprintf(source, "void call%u(", index);
    if (strcmp(types, "void") != 0)
        for (char *type = strtok(types, ","); type; type = strtok(NULL, ","), count++)
            fprintf(source, "%s%s a%u", count ? "," : "", type, count);
    fprintf(source, ") { %s(", name);
    for (unsigned i = 0; i < count; i++)
        fprintf(source, "%sa%u", i ? "," : "", i);
    fprintf(source, "); }\n");
}

/* opencl-c.h has block writes to read-only images, by mistake. */
static bool is_builtin(const char *line)
{
    return strstr(line, "-FunctionDecl ") && !strstr(line, "printf") &&
           !(strstr(line, "block_write") && strstr(line, "read_only"));
}

static void check_overloads(const char *standard)
{
    char line[4096];
    FILE *source = tmpfile();
    cr_assert(source);
    FILE *tree = run_clang(standard, "-ast-dump", "-fno-builtin", source);
    fprintf(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    for (unsigned i = 0; fgets(line, sizeof line, tree); i++)
        if (is_builtin(line))
            write_call(source, line, i);

    unsigned found = 0;
    FILE *code = run_clang(standard, "-emit-llvm", "-fdeclare-opencl-builtins", source);
    while (fgets(line, sizeof line, code)) {
        char name[256];
        if (sscanf(line, "declare %*[^@]@%255[^(]", name) != 1 || strncmp(name, "_Z", 2) != 0)
            continue;
        if (bt_library_defines(name))
            found++;
        else
            cr_expect_fail("%s is not defined", name);
    }
    cr_assert_gt(found, 9000, "only %u overloads were seen", found);
    fclose(code);
    fclose(tree);
    fclose(source);
}

Test(overloads, all_of_opencl_c_1_2_are_defined)
{
    check_overloads("-cl-std=CL1.2");
}

Test(overloads, all_of_opencl_c_2_0_are_defined)
{
    check_overloads("-cl-std=CL2.0");
}

Test(overloads, all_of_opencl_c_3_0_are_defined)
{
    check_overloads("-cl-std=CL3.0");
}
