/* Expands patterns. */
#include "random/grammar/writer.h"

#include <stdio.h>
#include <stdlib.h>

unsigned below(struct writer *w, unsigned limit)
{
    return next_random(&w->state) % limit;
}

bool one_in(struct writer *w, unsigned count)
{
    return below(w, count) == 0;
}

bool has(const struct writer *w, enum feature feature)
{
    return w->kernel->features >> feature & 1;
}

unsigned item_count(const struct writer *w)
{
    return w->kernel->global_size[0] * w->kernel->global_size[1];
}

const char *integer_type(unsigned bits, bool is_signed)
{
    static const char *const names[] = {"uchar", "ushort", "uint", "ulong"};
    return names[__builtin_ctz(bits / 8)] + is_signed;
}

static void write_block(struct writer *w, char mark)
{
    struct place outer = w->place;
    if (mark == 'D' || mark == 'L')
        w->place.all_arrive = false;
    if (mark == 'L')
        w->place.may_break = true;
    if (mark == 'H')
        w->place.may_break = w->place.may_return = false;

    expand(w, "\n");
    write_statement(w);
    if (w->statements > 0 && one_in(w, 2))
        write_statement(w);
    w->place = outer;
}

static void expand_mark(struct writer *w, char mark)
{
    switch (mark) {
    case 'A': expand(w, ONE_OF(w, "a", "b", "d")); break;
    case 'C': expand(w, condition(w)); break;
    case 'E': expand(w, expression(w)); break;
    case 'I': expand(w, input_index(w)); break;
    case 'K': expand(w, uniform_condition(w)); break;
    case 'P': expand(w, position(w)); break;
    case 'Q': expand(w, quad(w)); break;
    case 'S': write_simple_statement(w); break;
    case 'T': expand(w, integer_type(8 * w->element_bytes, false)); break;
    case 'U': expand(w, uniform(w)); break;
    case 'V': expand(w, assignable(w)); break;
    case 'X': expandf(w, "%u", w->axis); break;
    case 'Y': expandf(w, "%u", 1 - w->axis); break;
    case 'B':
    case 'D':
    case 'H':
    case 'L': write_block(w, mark); break;
    default: abort();
    }
}

void expand(struct writer *w, const char *pattern)
{
    int label = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '@')
            expand_mark(w, *++pattern);
        else if (*pattern == '#')
            bt_buffer_printf(w->text, "%u", below(w, 12));
        else if (*pattern == '$')
            bt_buffer_printf(w->text, "%d", label ? label : (label = ++w->labels));
        else
            bt_buffer_append(w->text, pattern, 1);
    }
}

void expandf(struct writer *w, const char *format, ...)
{
    char *pattern;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&pattern, format, arguments) < 0)
        abort();
    va_end(arguments);
    expand(w, pattern);
    free(pattern);
}
