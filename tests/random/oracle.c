#include "random/oracle.h"

#include "random/jobs.h"
#include "random/work_items.h"

#include <dlfcn.h>
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The functions of all kernels share one file, so their names get the seed. */
static void add_kernel(FILE *file, const struct random_kernel *kernel)
{
    size_t seed = kernel->seed;
    fprintf(file, "#undef k\n#define k k_%zu\n", seed);
    for (int i = 0; i < MAX_HELPERS; i++)
        for (const char *letter = "fg"; *letter; letter++)
            fprintf(file, "#undef %c%d\n#define %c%d %c%d_%zu\n", *letter, i, *letter, i, *letter,
                    i, seed);
    fprintf(file,
            "#line 1 \"seed %zu\"\n%s\nvoid run_%zu(void **b, uint *own, int n, uint length) {\n"
            "k(b[0], b[1], b[2], b[3], b[4], b[5], b[6], 0, own, n, length); }\n",
            seed, kernel->source.data, seed);
}

bool compile_oracle(const struct random_kernel *kernels, size_t count, bool sanitizes)
{
    FILE *file = fopen("oracle.c", "w");
    if (!file)
        err(2, "oracle.c");
    for (size_t i = 0; i < count; i++)
        add_kernel(file, &kernels[i]);
    if (fclose(file) != 0)
        err(2, "oracle.c");

    /* clang-format off */
    const char *command[] = {
        C_COMPILER, "-O0", "-w", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-shared",
        "-fsanitize-trap=undefined", sanitizes ? "-fsanitize=undefined" : "-fno-sanitize=all",
        "-include", PRELUDE, "oracle.c", "-o", "oracle.so", NULL};
    /* clang-format on */
    pid_t child;
    int status;
    return posix_spawn(&child, C_COMPILER, NULL, NULL, (char **)command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

void run_oracle(const struct random_kernel *kernel, struct snapshot *result)
{
    char name[32];
    snprintf(name, sizeof name, "run_%zu", kernel->seed);
    void *library = dlopen("./oracle.so", RTLD_NOW), *buffers[BUFFER_COUNT];
    kernel_function *function = library ? (kernel_function *)dlsym(library, name) : NULL;
    if (!function)
        fail_job("%s", dlerror());

    begin_stage("forwards");
    prepare_memory(kernel, buffers);
    run_work_items(kernel, function, buffers, false);
    take_snapshot(result);

    begin_stage("backwards");
    prepare_memory(kernel, buffers);
    run_work_items(kernel, function, buffers, true);
    compare_memory(kernel, result);
}
