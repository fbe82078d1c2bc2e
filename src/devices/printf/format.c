#include "devices/printf/format.h"

#include <CL/cl_half.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FLAGS "-+ #0"

enum { MAX_FIELD = 1 << 16 };

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    char flags[sizeof FLAGS];
    int width, precision; /* as printf takes them for '*' */
    int element_count;    /* 0 without a vector specifier */
    int element_size;     /* 0 without a length modifier */
    char letter;
};

struct cursor {
    const char *format;
    const struct bt_print_arg *args;
    uint32_t arg_count;
    const char *values;
    struct bt_strings *strings;
};

static const struct bt_print_arg *next_argument(struct cursor *cursor)
{
    if (cursor->arg_count == 0)
        return NULL;
    cursor->arg_count--;
    return cursor->args++;
}

static uint64_t element_bits(const struct cursor *cursor, const struct bt_print_arg *arg, int index)
{
    uint64_t bits = 0;
    memcpy(&bits, cursor->values + arg->offset + (size_t)index * arg->element_size,
           BT_MIN(arg->element_size, sizeof bits));
    return bits;
}

/* Takes `bits` as an integer of `size` bytes. */
static uint64_t extend(uint64_t bits, int size, bool is_signed)
{
    int spare = 64 - 8 * size;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static double real_value(uint64_t bits, const struct bt_print_arg *arg)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {bits};
    if (arg->kind != BT_PRINT_FLOAT)
        return (double)(int64_t)extend(bits, arg->element_size, true);
    /* cl_half_to_float() would shift the sign out of an int. */
    if (arg->element_size == sizeof(cl_half))
        return __builtin_copysign(cl_half_to_float(bits & 0x7fff), (int16_t)bits);
    return arg->element_size == sizeof(float) ? value.single : value.real;
}

static bool skip(struct cursor *cursor, const char *word)
{
    bool found = strncmp(cursor->format, word, strlen(word)) == 0;
    if (found)
        cursor->format += strlen(word);
    return found;
}

static bool parse_digits(struct cursor *cursor, int *number)
{
    for (*number = 0; *cursor->format >= '0' && *cursor->format <= '9'; cursor->format++)
        if ((*number = *number * 10 + *cursor->format - '0') > MAX_FIELD)
            return false;
    return true;
}

static bool parse_field(struct cursor *cursor, int *number)
{
    if (!skip(cursor, "*"))
        return parse_digits(cursor, number);

    const struct bt_print_arg *arg = next_argument(cursor);
    if (!arg || arg->kind != BT_PRINT_INTEGER)
        return false;
    *number = (int)element_bits(cursor, arg, 0);
    return *number >= -MAX_FIELD && *number <= MAX_FIELD;
}

static int parse_length(struct cursor *cursor)
{
    static const struct {
        const char *word;
        int size;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < BT_COUNT(lengths); i++)
        if (skip(cursor, lengths[i].word))
            return lengths[i].size;
    return 0;
}

static bool parse_conversion(struct cursor *cursor, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1};
    for (; *cursor->format && strchr(FLAGS, *cursor->format); cursor->format++)
        if (!strchr(conversion->flags, *cursor->format))
            conversion->flags[strlen(conversion->flags)] = *cursor->format;

    if (!parse_field(cursor, &conversion->width) ||
        (skip(cursor, ".") && !parse_field(cursor, &conversion->precision)) ||
        (skip(cursor, "v") && !parse_digits(cursor, &conversion->element_count)))
        return false;

    conversion->element_size = parse_length(cursor);
    conversion->letter = *cursor->format;
    return conversion->letter && cursor->format++;
}

static void print_integer(struct bt_buffer *text, const struct conversion *conversion,
                          const struct bt_print_arg *arg, uint64_t bits, const char *format)
{
    bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
    int size = conversion->element_size;
    if (!size)
        size = conversion->element_count ? arg->element_size : 4;
    bits = extend(extend(bits, arg->element_size, is_signed), size, is_signed);
    bt_buffer_printf(text, format, conversion->width, conversion->precision, (long)bits);
}

static const char *find_string(struct bt_strings *strings, const char *address)
{
    return strings && address ? strings->fetch(strings, address) : address;
}

/* The C library does the printing, from a format that is put together here: none of the kernel's
 * text reaches it. */
static bool print_element(struct bt_buffer *text, const struct conversion *conversion,
                          const struct bt_print_arg *arg, uint64_t bits, struct bt_strings *strings)
{
    char letter = conversion->letter, format[16];
    bool is_integer = strchr("diouxX", letter);
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "l" : "",
             letter);

    const char *pointer = (const char *)(uintptr_t)bits;
    int width = conversion->width, precision = conversion->precision;
    if (is_integer)
        print_integer(text, conversion, arg, bits, format);
    else if (strchr("fFeEgGaA", letter))
        bt_buffer_printf(text, format, width, precision, real_value(bits, arg));
    else if (letter == 'c')
        bt_buffer_printf(text, format, width, -1, (int)(unsigned char)bits);
    else if (letter == 'p')
        bt_buffer_printf(text, format, width, precision, pointer);
    else if (letter == 's' && arg->kind == BT_PRINT_POINTER)
        bt_buffer_printf(text, format, width, precision, find_string(strings, pointer));
    else
        return false;
    return true;
}

static bool print_conversion(struct bt_buffer *text, struct cursor *cursor)
{
    struct conversion conversion;
    if (!parse_conversion(cursor, &conversion))
        return false;
    if (conversion.letter == '%') {
        bt_buffer_append(text, "%", 1);
        return true;
    }

    const struct bt_print_arg *arg = next_argument(cursor);
    int count = BT_MAX(conversion.element_count, 1);
    if (!arg || count > arg->element_count || arg->element_size == 0 || arg->element_size > 8)
        return false;

    for (int i = 0; i < count; i++) {
        if (i > 0)
            bt_buffer_append(text, ",", 1);
        if (!print_element(text, &conversion, arg, element_bits(cursor, arg, i), cursor->strings))
            return false;
    }
    return true;
}

bool bt_format(struct bt_buffer *text, const char *format, const struct bt_print_arg *args,
               uint32_t arg_count, const void *values, struct bt_strings *strings)
{
    format = find_string(strings, format);
    locale_t plain = format ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return false;

    locale_t previous = uselocale(plain);
    struct cursor cursor = {format, args, arg_count, values, strings};
    bool valid = true;
    while (valid && *cursor.format) {
        size_t length = strcspn(cursor.format, "%");
        bt_buffer_append(text, cursor.format, length);
        cursor.format += length;
        valid = !skip(&cursor, "%") || print_conversion(text, &cursor);
    }
    uselocale(previous);
    freelocale(plain);
    return valid && !text->failed;
}
