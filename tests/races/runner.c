/* Runs each test in a process of its own. An argument picks the tests whose names contain it. */
#include <criterion/criterion.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct plain_test *tests;

/* The sanitizer asks for this. It would otherwise sleep for a second as each process exits. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=0 halt_on_error=1";
}

void plain_register(struct plain_test *test)
{
    test->next = tests;
    tests = test;
}

void plain_fail(const char *file, int line, const char *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: %s ", file, line, check);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

static bool passes(const struct plain_test *test)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(test->suite->timeout);
        if (test->suite->init)
            test->suite->init();
        test->run();
        if (test->suite->fini)
            test->suite->fini();
        exit(EXIT_SUCCESS);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    int passed = 0, failed = 0;
    for (const struct plain_test *test = tests; test; test = test->next) {
        if (argc > 1 && !strstr(test->name, argv[1]))
            continue;
        if (passes(test)) {
            passed++;
        } else {
            fprintf(stderr, "FAILED %s\n", test->name);
            failed++;
        }
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
