/* As much of Criterion's interface as the tests of concurrency use, for runner.c. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct plain_suite {
    void (*init)(void), (*fini)(void);
    unsigned timeout;
};

struct plain_test {
    const char *name;
    const struct plain_suite *suite;
    void (*run)(void);
    struct plain_test *next;
};

void plain_register(struct plain_test *test);
_Noreturn void plain_fail(const char *file, int line, const char *check, const char *format, ...);

#define TestSuite(name, ...) static const struct plain_suite suite_##name = {__VA_ARGS__}

#define Test(suite, name)                                                                          \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static struct plain_test test = {#suite "/" #name, &suite_##suite, test_##name, NULL};     \
        plain_register(&test);                                                                     \
    }                                                                                              \
    static void test_##name(void)

#define cr_assert(check, ...)                                                                      \
    ((check) ? (void)0 : plain_fail(__FILE__, __LINE__, #check, "" __VA_ARGS__))
#define cr_assert_fail(...) plain_fail(__FILE__, __LINE__, "", __VA_ARGS__)
#define cr_assert_not(a, ...) cr_assert(!(a), __VA_ARGS__)
#define cr_assert_null(a, ...) cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_skip_test(why) exit(EXIT_SUCCESS)
