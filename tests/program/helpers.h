/* What the tests of programs share. Strings that these return last until the next such call. */
#pragma once

#include "support/support.h"
#include "util/buffer.h"

#include <string.h>
#include <unistd.h>

/* ---- Programs ---- */

cl_program new_program(const char *source);
const char *log_of(cl_program program);

/* Builds `source`, which must fail with `expected` and a log that has `words` in it. */
void expect_refusal(const char *source, const char *options, cl_int expected, const char *words);

/* What one work-item of `kernel void k(global int *out)` leaves in `*out`. */
int result_of(cl_program program);

/* The value of an expression of OpenCL C, after the text of `preamble`. */
int evaluate(const char *preamble, const char *expression, const char *options);

struct bt_buffer binary_of(cl_program program);
cl_program from_binary(const struct bt_buffer *binary);

/* Source that keeps the front end busy for hours. */
extern const char endless_source[];

#define ASSERT_HAS(text, words)                                                                    \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        cr_assert(strstr(text_, words), "no '%s' in: %s", words, text_);                           \
    } while (0)

/* ---- Files and processes ---- */

/* The current directory is a new, empty one from the first of these to the second. */
void enter_scratch_directory(void);
void leave_scratch_directory(void);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* Runs `body` in a child, and returns its exit status. The child cannot assert. */
int in_child(int (*body)(void));

/* The children of this process that have not exited, up to `capacity`. */
size_t find_compilers(pid_t *pids, size_t capacity);

/* Waits until `condition` holds; the suite's timeout bounds that. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(1000)
