#include "util/log.h"

#include "util/file.h"
#include "util/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* One write, so that threads' lines do not mix, and none of the host's stdio locks is taken. */
static void print_line(const char *format, va_list arguments)
{
    int saved_errno = errno;
    char line[1024] = "baton: ";
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    line[length++] = '\n';
    bt_write_descriptor(STDERR_FILENO, (struct bt_span){line, length});
    errno = saved_errno;
}

bool bt_log_enabled(void)
{
    return bt_settings()->log;
}

void bt_log(const char *format, ...)
{
    if (!bt_log_enabled())
        return;

    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void bt_log_fault(const char *text)
{
    if (!bt_settings()->checks && !bt_log_enabled())
        return;

    int saved_errno = errno;
    char line[4096];
    int length = snprintf(line, sizeof line, "%.*s\n", (int)sizeof line - 2, text);
    bt_write_descriptor(STDERR_FILENO, (struct bt_span){line, length});
    errno = saved_errno;
}

void bt_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}
