/* Compiles a workload's source to SPIR-V, as a program that ships modules would have done. */
#include "backend.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

static bool run_compiler(char **words, FILE *source, FILE *module)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(module), STDOUT_FILENO);
    pid_t child;
    int status = posix_spawnp(&child, words[0], &files, NULL, words, environ);
    posix_spawn_file_actions_destroy(&files);
    return status == 0 && waitpid(child, &status, 0) == child && status == 0;
}

void *compile_to_spirv(const char *clang, const char *source, const char *options, size_t *size)
{
    char *words[MAX_WORDS] = {
        (char *)clang, "--target=spirv64", "-fno-strict-aliasing", "-c", "-xcl", "-", "-o-"};
    size_t count = 0;
    while (words[count])
        count++;
    for (char *rest = strdupa(options);
         count < MAX_WORDS - 1 && (words[count] = strtok_r(rest, " ", &rest));)
        count++;

    FILE *in = tmpfile(), *out = tmpfile();
    if (!in || !out || fputs(source, in) < 0 || fseek(in, 0, SEEK_SET) != 0)
        die("cannot write a temporary file", "");
    *size = run_compiler(words, in, out) ? lseek(fileno(out), 0, SEEK_END) : 0;
    void *module = allocate(*size + 1);
    bool is_whole = *size > 0 && pread(fileno(out), module, *size, 0) == (ssize_t)*size;
    fclose(in);
    fclose(out);
    if (!is_whole)
        wrong("%s made no SPIR-V", clang);
    return module;
}
