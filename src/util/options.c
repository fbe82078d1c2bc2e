#include "util/options.h"

#include <string.h>

#define SPACES " \t\n\r\v\f"
#define ESCAPABLE "\"\\" SPACES

enum {
    COMPILE = BT_STAGE_COMPILE,
    LINK = BT_STAGE_LINK,
    UNSAFE_MATH = BT_OPTION_UNSAFE_MATH | BT_OPTION_NO_SIGNED_ZEROS | BT_OPTION_FLUSH_DENORMALS,
    FAST_MATH = BT_OPTION_FAST_MATH | BT_OPTION_FINITE_MATH | UNSAFE_MATH,
};

/* Those without flags ask for what Baton does anyway, or allow what it never does. */
static const struct known_option {
    const char *name;
    unsigned stages, flags, language;
} known_options[] = {
    {"-cl-std=CL1.0", COMPILE, 0, 100},
    {"-cl-std=CL1.1", COMPILE, 0, 110},
    {"-cl-std=CL1.2", COMPILE, 0, 120},
    {"-cl-std=CL2.0", COMPILE, 0, 200},
    {"-cl-std=CL3.0", COMPILE, 0, 300},
    {"-cl-std=CL3.1", COMPILE, 0, 310},
    {"-cl-single-precision-constant", COMPILE, BT_OPTION_SINGLE_CONSTANTS, 0},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILE, BT_OPTION_EXACT_DIVISION, 0},
    {"-cl-opt-disable", COMPILE, BT_OPTION_OPT_DISABLE, 0},
    {"-cl-strict-aliasing", COMPILE, 0, 0},
    {"-cl-uniform-work-group-size", COMPILE, BT_OPTION_UNIFORM_GROUPS, 0},
    {"-cl-mad-enable", COMPILE, 0, 0},
    {"-cl-kernel-arg-info", COMPILE, 0, 0},
    {"-w", COMPILE, BT_OPTION_NO_WARNINGS, 0},
    {"-Werror", COMPILE, BT_OPTION_WARNINGS_FAIL, 0},
    {"-g", COMPILE, BT_OPTION_DEBUG, 0},
    {"-cl-denorms-are-zero", COMPILE | LINK, BT_OPTION_FLUSH_DENORMALS, 0},
    {"-cl-no-signed-zeros", COMPILE | LINK, BT_OPTION_NO_SIGNED_ZEROS, 0},
    /* As the OpenCL 1.2 specification spells it for the linker. */
    {"-cl-no-signed-zeroes", COMPILE | LINK, BT_OPTION_NO_SIGNED_ZEROS, 0},
    {"-cl-finite-math-only", COMPILE | LINK, BT_OPTION_FINITE_MATH, 0},
    {"-cl-unsafe-math-optimizations", COMPILE | LINK, UNSAFE_MATH, 0},
    {"-cl-fast-relaxed-math", COMPILE | LINK, FAST_MATH, 0},
    {"-cl-no-subgroup-ifp", COMPILE | LINK, 0, 0},
    {"-create-library", LINK, BT_OPTION_CREATE_LIBRARY, 0},
    {"-enable-link-options", LINK, BT_OPTION_ENABLE_LINK_OPTIONS, 0},
    {"-baton-scalar", COMPILE | LINK, BT_OPTION_SCALAR, 0},
    {"-baton-vector", COMPILE | LINK, BT_OPTION_VECTOR, 0},
    {"-baton-no-polls", COMPILE | LINK, BT_OPTION_NO_POLLS, 0},
    {"-baton-explain", COMPILE | LINK, BT_OPTION_EXPLAIN, 0},
    {"-baton-check", COMPILE | LINK, BT_USUAL_CHECKS, 0},
    {"-baton-check=bounds", COMPILE | LINK, BT_OPTION_CHECK_BOUNDS, 0},
    {"-baton-check=all", COMPILE | LINK, BT_ALL_CHECKS, 0},
};

struct parser {
    const char *rest;
    struct bt_buffer word;
    struct bt_buffer *log;
};

static bool refuse(struct parser *parser, const char *reason)
{
    bt_buffer_printf(parser->log, "error: the option '%s' %s\n", parser->word.data, reason);
    return false;
}

static bool has_word(struct parser *parser)
{
    parser->rest += strspn(parser->rest, SPACES);
    return *parser->rest != '\0';
}

/* Appends the next word to `word`. */
static bool read_word(struct parser *parser)
{
    bool quoted = false;
    const char *at = parser->rest;
    bt_buffer_append(&parser->word, "", 0);
    for (; *at && (quoted || !strchr(SPACES, *at)); at++) {
        if (*at == '"') {
            quoted = !quoted;
            continue;
        }
        if (*at == '\\' && at[1] && strchr(ESCAPABLE, at[1]))
            at++;
        bt_buffer_append(&parser->word, at, 1);
    }
    parser->rest = at;
    if (parser->word.failed) {
        parser->log->failed = true;
        return false;
    }
    return !quoted || refuse(parser, "lacks a closing quote");
}

static bool parse_preprocessor_option(struct parser *parser, struct bt_options *options)
{
    if (parser->word.size == 2 && has_word(parser) && !read_word(parser))
        return false;
    if (parser->word.size == 2)
        return refuse(parser, "needs a value");

    bt_buffer_append(&options->preprocessor, parser->word.data, parser->word.size + 1);
    parser->log->failed |= options->preprocessor.failed;
    return !options->preprocessor.failed;
}

static bool parse_option(struct parser *parser, enum bt_option_stage stage,
                         struct bt_options *options)
{
    static const char for_compiler[] = "is for compiling, not for linking";
    const char *word = parser->word.data;
    if (strncmp(word, "-D", 2) == 0 || strncmp(word, "-I", 2) == 0)
        return stage == BT_STAGE_COMPILE ? parse_preprocessor_option(parser, options)
                                         : refuse(parser, for_compiler);

    for (size_t i = 0; i < BT_COUNT(known_options); i++) {
        const struct known_option *known = &known_options[i];
        if (strcmp(word, known->name) != 0)
            continue;
        if (!(known->stages & stage))
            return refuse(parser, stage == BT_STAGE_LINK ? for_compiler : "is for linking only");
        options->flags |= known->flags;
        if (known->language)
            options->language = known->language;
        return true;
    }
    if (strncmp(word, "-cl-std", strlen("-cl-std")) == 0)
        return refuse(parser,
                      "is not supported: use -cl-std=CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1");
    return refuse(parser, "is not known");
}

bool bt_parse_options(const char *text, enum bt_option_stage stage, struct bt_options *options,
                      struct bt_buffer *log)
{
    *options = (struct bt_options){.language = 120};
    struct parser parser = {.rest = text ? text : "", .log = log};
    bool valid = true;
    while (valid && has_word(&parser)) {
        parser.word.size = 0;
        valid = read_word(&parser) && parse_option(&parser, stage, options);
    }
    bt_buffer_free(&parser.word);

    if (valid && options->flags & BT_OPTION_ENABLE_LINK_OPTIONS &&
        !(options->flags & BT_OPTION_CREATE_LIBRARY)) {
        bt_buffer_printf(log, "error: the option '-enable-link-options' needs -create-library\n");
        return false;
    }
    return valid;
}

void bt_options_free(struct bt_options *options)
{
    bt_buffer_free(&options->preprocessor);
}

void bt_quote_option(struct bt_buffer *text, const char *word)
{
    bt_buffer_append(text, " \"", 2);
    for (; *word; word++) {
        if (*word == '"' || *word == '\\')
            bt_buffer_append(text, "\\", 1);
        bt_buffer_append(text, word, 1);
    }
    bt_buffer_append(text, "\"", 1);
}
