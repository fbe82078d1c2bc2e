/* Registers, parameters and variables. */
#include "ptx/parser.h"
#include "regions.h"

#include <ctype.h>

static const struct type integer = {'u', 64};

struct shape {
    struct type type;
    uint64_t alignment, element_size;
};

bool find_symbol(struct parser *p, struct token name, struct symbol *found)
{
    for (unsigned i = p->symbol_count; i--;) {
        const struct symbol *symbol = &p->symbols[i];
        int length = symbol->name.length;
        if (symbol->count ? name.length <= length : name.length != length)
            continue;
        if (memcmp(name.text, symbol->name.text, length) != 0)
            continue;
        uint64_t number = 0;
        for (; length < name.length && isdigit((unsigned char)name.text[length]); length++)
            number = 10 * number + (name.text[length] - '0');
        if (length == name.length && (!symbol->count || number < symbol->count)) {
            *found = *symbol;
            found->operand.index += number;
            return true;
        }
    }
    return false;
}

static struct shape parse_shape(struct parser *p)
{
    struct shape shape = {0};
    bool is_pointer = false;
    while (*p->token.text == '.') {
        struct token word = take(p);
        if (is(word, ".align")) {
            uint64_t alignment = take_number(p, integer);
            if (!is_pointer) /* or else it is that of the target */
                shape.alignment = alignment;
        } else if (is(word, ".ptr")) {
            is_pointer = true;
        } else if (!is_pointer && !read_type(word, &shape.type)) {
            reject_token(p, "unknown type", word);
        }
    }
    if (!shape.type.bits)
        reject_token(p, "no type for", p->token);
    shape.element_size = bt_divide_up(shape.type.bits, 8);
    shape.alignment = BT_MAX(shape.alignment, shape.element_size);
    return shape;
}

static struct symbol parse_name(struct parser *p, struct shape shape, enum space space)
{
    struct symbol symbol = {.name = take(p), .space = space, .size = shape.element_size};
    while (take_if(p, "[")) {
        symbol.size = bt_saturating_mad(symbol.size, at_number(p) ? take_number(p, integer) : 0, 0);
        expect(p, "]");
    }
    if (space >= SHARED && symbol.size >= WINDOW_SIZE / 2)
        reject_token(p, "too large a variable", symbol.name);
    return symbol;
}

static void place_in_frame(struct parser *p, struct symbol *symbol, uint64_t alignment)
{
    struct function *function = p->function;
    uint64_t offset = bt_round_up(p->frame_used, alignment);
    symbol->operand = (struct operand){.kind = IN_FRAME, .value = offset};
    p->frame_used = offset + symbol->size;
    function->frame_size = BT_MAX(function->frame_size, p->frame_used);
    function->frame_alignment = BT_MAX(function->frame_alignment, alignment);
    if (symbol->space == LOCAL)
        function->local_size += symbol->size;
}

struct slot parse_parameter(struct parser *p)
{
    expect(p, ".param");
    struct shape shape = parse_shape(p);
    struct symbol symbol = parse_name(p, shape, PARAMETER);
    if (p->function->is_kernel) {
        uint64_t offset = bt_round_up(p->function->parameter_size, shape.alignment);
        symbol.operand = (struct operand){.kind = IMMEDIATE, .value = PARAMETER_WINDOW + offset};
        p->function->parameter_size = offset + symbol.size;
    } else {
        place_in_frame(p, &symbol, shape.alignment);
    }
    *APPEND(p, p->symbols, p->symbol_count) = symbol;
    return (struct slot){(uint32_t)symbol.operand.value, symbol.size};
}

static uint64_t parse_constant(struct parser *p, struct type type)
{
    uint64_t value;
    if (at_number(p)) {
        value = take_number(p, type);
        if (value && take_if(p, "(")) { /* a mask, which picks a byte */
            value = (parse_constant(p, integer) & value) >> __builtin_ctzll(value);
            expect(p, ")");
        }
    } else if (take_if(p, "generic")) {
        expect(p, "(");
        value = parse_constant(p, integer);
        expect(p, ")");
    } else {
        struct symbol symbol;
        struct token name = take(p);
        if (!find_symbol(p, name, &symbol) || symbol.operand.kind != IMMEDIATE)
            reject_token(p, "unknown variable", name);
        value = symbol.operand.value;
    }
    return take_if(p, "+") || is(p->token, "-") ? value + take_number(p, integer) : value;
}

static void parse_initialiser(struct parser *p, const struct symbol *symbol, struct shape shape)
{
    uint64_t offset = 0;
    int depth = 0;
    do {
        while (take_if(p, "{"))
            depth++;
        uint64_t value = parse_constant(p, shape.type);
        if (offset >= symbol->size)
            reject_token(p, "too many values for", symbol->name);
        memcpy(backing_of(symbol->operand.value + offset), &value, shape.element_size);
        offset += shape.element_size;
        while (depth && take_if(p, "}"))
            depth--;
    } while (depth && take_if(p, ","));
}

static void place_on_device(struct parser *p, struct symbol *symbol, uint64_t alignment)
{
    /* LLVM may widen a load of the last bytes, as far as the alignment makes that safe. */
    uint64_t size = bt_round_up(BT_MAX(symbol->size, 1), alignment);
    uint64_t address = region_allocate(VARIABLE, size, alignment);
    if (!address)
        reject_token(p, "no memory for", symbol->name);
    *APPEND(p, p->program->variables, p->program->variable_count) = address;
    memset(backing_of(address), 0, size);
    symbol->operand = (struct operand){.kind = IMMEDIATE, .value = address};
}

static void parse_variable(struct parser *p, struct shape shape, enum space space)
{
    struct symbol symbol = parse_name(p, shape, space);
    if (space == SHARED) {
        symbol.operand = (struct operand){.kind = IN_SHARED, .index = p->shared_count};
        *APPEND(p, p->shared, p->shared_count) =
            (struct shared_variable){symbol.size, shape.alignment};
    } else if (space >= LOCAL) {
        place_in_frame(p, &symbol, shape.alignment);
    } else {
        place_on_device(p, &symbol, shape.alignment);
    }
    *APPEND(p, p->symbols, p->symbol_count) = symbol;
    if (space < SHARED && take_if(p, "="))
        parse_initialiser(p, &symbol, shape);
}

static void parse_register(struct parser *p, struct shape shape)
{
    struct symbol symbol = {.name = take(p)};
    symbol.operand = (struct operand){
        .kind = REGISTER, .is_narrow = shape.type.bits < 64, .index = p->function->register_count};
    if (take_if(p, "<")) {
        symbol.count = take_number(p, integer);
        expect(p, ">");
    }
    p->function->register_count += BT_MAX(symbol.count, 1);
    *APPEND(p, p->symbols, p->symbol_count) = symbol;
}

bool parse_declaration(struct parser *p)
{
    static const char *const words[] = {".reg", ".global", ".const", ".shared", ".local", ".param"};
    for (enum space space = GENERIC; space <= PARAMETER; space++) {
        bool needs_function = space == GENERIC || space >= LOCAL;
        if ((needs_function && !p->function) || !take_if(p, words[space]))
            continue;
        struct shape shape = parse_shape(p);
        do {
            if (space == GENERIC)
                parse_register(p, shape);
            else
                parse_variable(p, shape, space);
        } while (take_if(p, ","));
        expect(p, ";");
        return true;
    }
    return false;
}
