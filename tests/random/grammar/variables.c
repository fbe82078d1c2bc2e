/* The variables that patterns may name. A function has only those that it needs. */
#include "random/grammar/writer.h"

#include <string.h>

struct variable {
    const char *name;
    const char *type;        /* of an argument of the kernel, which helpers are handed */
    const char *declaration; /* may name the variables before it */
    const char *uint_term, *uint4_term;
};

static const struct variable all_variables[] = {
    {"out", .type = "global uint *"},
    {"twin", .type = "global uint *"},
    {"in", .type = "global const uint *"},
    {"totals", .type = "global uint *"},
    {"source", .type = "global const @T *"},
    {"target", .type = "global @T *"},
    {"bins", .type = "global bin *"},
    {"n", .type = "int "},
    {"length", .type = "uint "},
    {"tile", "local uint *", .declaration = "GROUP_SHARED uint tile[256];"},
    {"gx", .declaration = "size_t gx = get_global_id(@X);"},
    {"x", .declaration = "int x = get_global_id(@X) - OFFSET;"},
    {"y", .declaration = "int y = get_global_id(@Y);"},
    {"id", .declaration = "int id = y * get_global_size(@X) + x;"},
    /* The same again, which needs no guard as an index and so is quicker to compile. */
    {"item", .declaration = "size_t item = get_global_id(@Y) * get_global_size(@X) + gx - OFFSET;"},
    {"lid", .declaration = "int lid = get_local_id(@Y) * get_local_size(@X) + get_local_id(@X);"},
    {"own", "local uint *", "own[lid] = x;", .uint_term = "own[lid]"},
    {"p", .declaration = "int p = x;", .uint_term = "p"},
    {"u", .declaration = "int u = #;", .uint_term = "u"},
    {"a", .declaration = "uint a = in[item];", .uint_term = "a"},
    {"b", .declaration = "uint b = x;", .uint_term = "b * 3"},
    {"d", .declaration = "uint d = n;", .uint_term = "d * 5"},
    {"c", .declaration = "uchar c = a;", .uint_term = "c"},
    {"w", .declaration = "ulong w = a;", .uint_term = "(uint)(w ^ w >> 32)"},
    {"f", .declaration = "float f = a & 255;", .uint_term = "as_uint(f)"},
    {"small", .declaration = "uint small[5] = {a, x, 2, 3, 4};", .uint_term = "small[a % 5]"},
    {"large", .declaration = "uint large[20] = {a};", .uint_term = "large[a % 20] + large[7]"},
    {"record", .declaration = "struct fields record = {1, {a, 2, 3}};",
     .uint_term = "record.b[1] + record.d"},
    {"v", .declaration = "uint4 v = {a, x, 1, n};", .uint4_term = "v"},
    {"o", .declaration = "uint8 o = vload8(x & 63, in);", .uint4_term = "o.lo + o.hi"},
    {"q", .declaration = "uchar16 q = vload16(x, (global const uchar *)in);",
     .uint4_term = "as_uint4(q)"},
};

#define FOR_VARIABLES(variable, set)                                                               \
    for (const struct variable *(variable) = all_variables;                                        \
         (variable) < all_variables + BT_COUNT(all_variables); (variable)++)                       \
        if ((set) & bit_of(variable))

static unsigned bit_of(const struct variable *variable)
{
    return 1u << (variable - all_variables);
}

static unsigned variable_of_word(const char *word, size_t length)
{
    if (length == 3 && strncmp(word, "ROW", length) == 0)
        return variable_called("out");
    FOR_VARIABLES (variable, ~0u)
        if (strlen(variable->name) == length && strncmp(variable->name, word, length) == 0)
            return bit_of(variable);
    return 0;
}

unsigned variable_called(const char *name)
{
    return variable_of_word(name, strlen(name));
}

static unsigned variables_in(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    unsigned found = 0;
    for (bool is_field = false; *text;) {
        size_t length = strspn(text, letters);
        if (!is_field)
            found |= variable_of_word(text, length);
        is_field = *text == '.';
        text += BT_MAX(length, 1);
    }
    return found;
}

unsigned variables_named(const char *text, unsigned given)
{
    unsigned named = variables_in(text) | given;
    for (int i = BT_COUNT(all_variables) - 1; i >= 0; i--) {
        const struct variable *variable = &all_variables[i];
        if (named & ~given & bit_of(variable) && variable->declaration)
            named |= variables_in(variable->declaration);
        if (named & bit_of(variable) && variable->uint_term)
            named |= variables_in(variable->uint_term);
    }
    return named;
}

unsigned kernel_arguments_among(unsigned variables)
{
    unsigned arguments = 0;
    FOR_VARIABLES (variable, variables)
        arguments |= variable->type ? bit_of(variable) : 0;
    return arguments;
}

void write_parameters(struct writer *w, unsigned arguments)
{
    FOR_VARIABLES (variable, arguments)
        expandf(w, ", %s%s", variable->type, variable->name);
}

void write_arguments(struct writer *w, unsigned arguments)
{
    FOR_VARIABLES (variable, arguments)
        expandf(w, ", %s", variable->name);
}

void write_declarations(struct writer *w, unsigned variables)
{
    FOR_VARIABLES (variable, variables)
        if (variable->declaration)
            expandf(w, "%s\n", variable->declaration);
}

bool write_sums(struct writer *w, unsigned variables)
{
    expand(w, "uint sum = 0u");
    FOR_VARIABLES (variable, variables)
        if (variable->uint_term)
            expandf(w, " + %s", variable->uint_term);
    expand(w, ";\n");

    bool has_vectors = false;
    FOR_VARIABLES (variable, variables) {
        if (variable->uint4_term) {
            expandf(w, has_vectors ? " + %s" : "uint4 sums = sum + %s", variable->uint4_term);
            has_vectors = true;
        }
    }
    if (has_vectors)
        expand(w, "; sum = sums.x + sums.y * 3 + sums.z * 5 + sums.w * 7;\n");
    return has_vectors;
}
