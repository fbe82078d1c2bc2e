#include "devices/cpu/printer.h"

#include "devices/printf/format.h"
#include "devices/printf/output.h"
#include "util/log.h"

enum { WRITE_SIZE = 4096 };

static bool fits_limit(struct bt_printer *printer, size_t size)
{
    size = BT_MIN(size, BT_PRINTF_BUFFER_SIZE + 1); /* so that the count cannot wrap */
    size_t before = atomic_fetch_add_explicit(printer->printed, size, memory_order_relaxed);
    if (before <= BT_PRINTF_BUFFER_SIZE && before + size > BT_PRINTF_BUFFER_SIZE)
        bt_log("a kernel printed more than %d bytes; the rest is dropped", BT_PRINTF_BUFFER_SIZE);
    return before + size <= BT_PRINTF_BUFFER_SIZE;
}

static int print(const struct bt_launch *launch, const char *format,
                 const struct bt_print_arg *args, uint32_t arg_count, const void *values)
{
    struct bt_printer *printer = BT_CONTAINER_OF(launch, struct bt_printer, launch);
    if (atomic_load_explicit(printer->printed, memory_order_relaxed) > BT_PRINTF_BUFFER_SIZE)
        return -1;

    struct bt_buffer *text = &printer->text;
    size_t start = text->size;
    if (!bt_format(text, format, args, arg_count, values, NULL) ||
        !fits_limit(printer, text->size - start)) {
        text->size = start;
        text->failed = false;
        return -1;
    }
    if (text->size >= WRITE_SIZE)
        bt_write_printed(&printer->text);
    return 0;
}

void bt_printer_start(struct bt_printer *printer, const struct bt_launch *launch,
                      atomic_uint *printed)
{
    *printer = (struct bt_printer){.launch = *launch, .printed = printed};
    printer->launch.print = print;
}

void bt_printer_finish(struct bt_printer *printer)
{
    if (printer->text.size)
        bt_write_printed(&printer->text);
    if (printer->text.data)
        bt_buffer_free(&printer->text);
}
