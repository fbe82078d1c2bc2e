#include "util/settings.h"

#include "util/log.h"
#include "util/options.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct bt_settings settings = {
    .cache = true, .cache_size_mib = 1024, .compile_seconds = 600, .devices = {"cpu", "gpu"}};

/* Exactly one of `flag`, `number`, `checks`, `kinds` and `text` is set. */
struct variable {
    const char *name;
    bool *flag;
    unsigned *number, *checks;
    const char **kinds, **text;
    char *room;   /* for a copy of the text: the host may change its environment later */
    size_t limit; /* the largest number, or the size of `room` */
};

#define TEXT(field, size) .text = &(field), .room = (char[size]){0}, .limit = (size)

static const struct variable variables[] = {
    {"BATON_THREADS", .number = &settings.threads, .limit = BT_MAX_THREADS},
    {"BATON_BUILD_OPTIONS", TEXT(settings.build_options, 4096)},
    {"BATON_CACHE", .flag = &settings.cache},
    {"BATON_CACHE_DIR", TEXT(settings.cache_dir, PATH_MAX)},
    {"BATON_CACHE_SIZE", .number = &settings.cache_size_mib, .limit = 1 << 20},
    {"BATON_CHECK", .checks = &settings.checks},
    {"BATON_COMPILE_SECONDS", .number = &settings.compile_seconds, .limit = 1 << 20},
    {"BATON_CPU", TEXT(settings.cpu, 64)},
    {"BATON_DEVICES", .kinds = settings.devices},
    {"BATON_LOG", .flag = &settings.log},
    {"BATON_TRACE", TEXT(settings.trace, PATH_MAX)},
};

/* Returns whether it is a word for on or off. */
static bool read_switch(const char *value, bool *flag)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < BT_COUNT(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}

static void read_flag(const struct variable *variable, const char *value)
{
    if (!read_switch(value, variable->flag))
        bt_complain("ignoring %s=%.64s: expected 0 or 1", variable->name, value);
}

static void read_checks(const struct variable *variable, const char *value)
{
    bool is_on;
    if (read_switch(value, &is_on))
        *variable->checks = is_on ? BT_USUAL_CHECKS : 0;
    else if (strcasecmp(value, "bounds") == 0)
        *variable->checks = BT_OPTION_CHECK_BOUNDS;
    else if (strcasecmp(value, "all") == 0)
        *variable->checks = BT_ALL_CHECKS;
    else
        bt_complain("ignoring %s=%.64s: expected 0, 1, bounds or all", variable->name, value);
}

static void read_number(const struct variable *variable, const char *value)
{
    char *end;
    long number = strtol(value, &end, 10);
    if (*end == '\0' && number >= 1 && (size_t)number <= variable->limit)
        *variable->number = number;
    else
        bt_complain("ignoring %s=%.64s: expected a number from 1 to %zu", variable->name, value,
                    variable->limit);
}

static void read_kinds(const struct variable *variable, const char *value)
{
    static const char *const known[] = {"cpu", "gpu"};
    static const char separators[] = ", \t";
    const char *kinds[BT_COUNT(known) + 1] = {0};
    size_t count = 0;
    const char *word = value + strspn(value, separators);
    for (size_t length; (length = strcspn(word, separators)) == 3 && count < BT_COUNT(known);
         word += length + strspn(word + length, separators)) {
        size_t before = count;
        for (size_t i = 0; i < BT_COUNT(known); i++)
            if (strncasecmp(word, known[i], length) == 0 && known[i] != kinds[0])
                kinds[count++] = known[i];
        if (count == before)
            break;
    }
    if (count > 0 && !*word)
        memcpy(variable->kinds, kinds, sizeof kinds);
    else
        bt_complain("ignoring %s=%.64s: expected cpu, gpu, or both with a comma between",
                    variable->name, value);
}

static void read_text(const struct variable *variable, const char *value)
{
    size_t size = strlen(value) + 1;
    if (size <= variable->limit)
        *variable->text = memcpy(variable->room, value, size);
    else
        bt_complain("ignoring %s: longer than %zu bytes", variable->name, variable->limit - 1);
}

static void check_build_options(void)
{
    struct bt_options options;
    struct bt_buffer log = {0};
    if (!bt_parse_options(settings.build_options, BT_STAGE_COMPILE, &options, &log)) {
        const char *reason = log.size ? strchr(log.data, ' ') + 1 : "out of memory";
        bt_complain("ignoring BATON_BUILD_OPTIONS: %.*s", (int)strcspn(reason, "\n"), reason);
        settings.build_options = NULL;
    }
    settings.build_flags = settings.build_options ? options.flags : 0;
    bt_options_free(&options);
    bt_buffer_free(&log);
}

static void read_environment(void)
{
    for (size_t i = 0; i < BT_COUNT(variables); i++) {
        const struct variable *variable = &variables[i];
        const char *value = secure_getenv(variable->name);
        if (!value || !*value)
            continue;

        if (variable->flag)
            read_flag(variable, value);
        else if (variable->number)
            read_number(variable, value);
        else if (variable->checks)
            read_checks(variable, value);
        else if (variable->kinds)
            read_kinds(variable, value);
        else
            read_text(variable, value);
    }
    check_build_options();
}

const struct bt_settings *bt_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &settings;
}
