/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#pragma once

#include "util/buffer.h"

enum bt_option {
    BT_OPTION_SINGLE_CONSTANTS = 1 << 0,
    BT_OPTION_FLUSH_DENORMALS = 1 << 1,
    BT_OPTION_NO_SIGNED_ZEROS = 1 << 2,
    BT_OPTION_FINITE_MATH = 1 << 3,
    BT_OPTION_UNSAFE_MATH = 1 << 4,
    BT_OPTION_FAST_MATH = 1 << 5,
    BT_OPTION_OPT_DISABLE = 1 << 6,
    BT_OPTION_UNIFORM_GROUPS = 1 << 7,
    BT_OPTION_NO_WARNINGS = 1 << 8,
    BT_OPTION_WARNINGS_FAIL = 1 << 9,
    BT_OPTION_DEBUG = 1 << 10,
    BT_OPTION_CREATE_LIBRARY = 1 << 11,
    BT_OPTION_ENABLE_LINK_OPTIONS = 1 << 12,
    BT_OPTION_SCALAR = 1 << 13,
    BT_OPTION_NO_POLLS = 1 << 14,
    BT_OPTION_EXPLAIN = 1 << 15,
    BT_OPTION_VECTOR = 1 << 16,
    BT_OPTION_EXACT_DIVISION = 1 << 17,
    BT_OPTION_CHECK_BOUNDS = 1 << 18,
    BT_OPTION_CHECK_LOCAL_RACES = 1 << 19,
    BT_OPTION_CHECK_GLOBAL_RACES = 1 << 20,
};

/* The levels of checked mode above the first. */
enum {
    BT_USUAL_CHECKS = BT_OPTION_CHECK_BOUNDS | BT_OPTION_CHECK_LOCAL_RACES,
    BT_ALL_CHECKS = BT_USUAL_CHECKS | BT_OPTION_CHECK_GLOBAL_RACES,
};

enum bt_option_stage { BT_STAGE_COMPILE = 1 << 0, BT_STAGE_LINK = 1 << 1 };

struct bt_options {
    unsigned flags;                /* of enum bt_option, with those that they imply */
    unsigned language;             /* as __OPENCL_C_VERSION__ */
    struct bt_buffer preprocessor; /* "-Dname=value" and "-Idirectory" in order, each with a NUL */
};

/* Splits at white space, as a shell would with double quotes and backslashes but nothing else.
 * `text` may be NULL. On failure, `log` names the option, or has `failed` if memory ran out.
 * Either way, the caller frees `options`. */
bool bt_parse_options(const char *text, enum bt_option_stage stage, struct bt_options *options,
                      struct bt_buffer *log);

void bt_options_free(struct bt_options *options);

/* Appends `word` to `text` so that it is parsed as one word. */
void bt_quote_option(struct bt_buffer *text, const char *word);
