/* Any printf format stays within its arguments. The input is a count of those, a byte to pick
 * each, and the format. */
#include "fuzz.h"

#include "devices/printf/format.h"
#include "util/duplicate.h"

enum { MAX_ARGS = 8 };

static struct bt_print_arg add_argument(uint8_t choice, struct bt_buffer *values)
{
    static const uint16_t counts[] = {1, 1, 1, 2, 3, 4, 8, 16};
    struct bt_print_arg arg = {.kind = BT_PRINT_POINTER, .element_size = 8, .element_count = 1};
    arg.offset = values->size;
    if (choice % 3 == BT_PRINT_POINTER) {
        bt_buffer_append(values, &(const char *){"text"}, arg.element_size);
        return arg;
    }
    arg.kind = choice % 3;
    arg.element_size = 1 << choice / 3 % 4;
    arg.element_count = counts[choice / 12 % BT_COUNT(counts)];
    size_t size = (size_t)arg.element_size * arg.element_count;
    memset(bt_buffer_extend(values, size), choice, size);
    return arg;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= MAX_ARGS)
        return 0;

    struct bt_print_arg args[MAX_ARGS];
    struct bt_buffer values = {0}, text = {0};
    uint32_t count = data[0] % MAX_ARGS;
    for (uint32_t i = 0; i < count; i++)
        args[i] = add_argument(data[1 + i], &values);

    char *format = strndup((const char *)data + MAX_ARGS, size - MAX_ARGS);
    char *exact = bt_duplicate(values.data, values.size);
    bool printed = bt_format(&text, format, args, count, exact, NULL);
    if (*format && !strchr(format, '%'))
        require(printed && is_same(&text, format, strlen(format)));

    free(exact);
    free(format);
    bt_buffer_free(&values);
    bt_buffer_free(&text);
    return 0;
}
