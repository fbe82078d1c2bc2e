/* Modules, functions, scopes and labels. */
#include "ptx/parser.h"
#include "regions.h"

enum { MAX_PARAMETER_SIZE = 32764 };

struct chunk {
    struct chunk *next;
    max_align_t bytes[];
};

void *allocate(struct parser *p, size_t size)
{
    struct chunk *chunk = must(calloc(1, sizeof *chunk + size));
    chunk->next = p->program->chunks;
    p->program->chunks = chunk;
    return chunk->bytes;
}

/* An array's capacity is in the word before it. */
void *with_room(struct parser *p, void *array, unsigned count, size_t size)
{
    if (array && count < ((size_t *)array)[-1])
        return array;
    size_t capacity = 2 * count + 8, *header = allocate(p, sizeof *header + capacity * size);
    *header = capacity;
    return array ? memcpy(header + 1, array, count * size) : header + 1;
}

struct function *find_function(struct parser *p, struct token name)
{
    for (unsigned i = 0; i < p->program->function_count; i++)
        if (is(name, p->program->functions[i]->name))
            return p->program->functions[i];
    return NULL;
}

/* A list of targets becomes a branch to each, behind one that skips them all. */
static void parse_targets(struct parser *p)
{
    unsigned skip = p->function->length;
    add_instruction(p, BRA);
    do {
        add_instruction(p, BRA);
        take_target(p);
    } while (take_if(p, ","));
    expect(p, ";");
    p->function->code[skip].target = p->function->length;
}

static const struct label *find_label(const struct parser *p, struct token name, unsigned scope)
{
    for (unsigned i = 0; i < p->label_count; i++)
        if (p->labels[i].scope == scope && same(p->labels[i].name, name))
            return &p->labels[i];
    return NULL;
}

static void parse_scope(struct parser *p)
{
    unsigned outer = p->scope, symbol_count = p->symbol_count;
    uint64_t frame_used = p->frame_used;
    p->scope = p->scope_count;
    *APPEND(p, p->outer_scopes, p->scope_count) = outer;
    while (!take_if(p, "}")) {
        if (take_if(p, "{")) {
            parse_scope(p);
        } else if (take_if(p, ".branchtargets")) {
            parse_targets(p);
        } else if (*p->token.text != '.' || !(skip_annotation(p) || parse_declaration(p))) {
            struct token first = take(p);
            if (!take_if(p, ":"))
                parse_instruction(p, first);
            else if (find_label(p, first, p->scope))
                reject_token(p, "duplicate label", first);
            else
                *APPEND(p, p->labels, p->label_count) =
                    (struct label){first, p->scope, p->function->length};
        }
    }
    p->scope = outer;
    p->frame_used = frame_used;
    p->symbol_count = symbol_count;
}

static void resolve_jump(struct parser *p, const struct label *jump)
{
    const struct label *label;
    for (unsigned scope = jump->scope; !(label = find_label(p, jump->name, scope));
         scope = p->outer_scopes[scope])
        if (!scope)
            reject_token(p, "unknown label", jump->name);
    p->function->code[jump->position].target = label->position;
}

static void parse_body(struct parser *p)
{
    p->label_count = p->jump_count = p->scope_count = p->scope = 0;
    parse_scope(p);
    add_instruction(p, p->function->is_kernel ? EXIT : RET);
    for (unsigned i = 0; i < p->jump_count; i++)
        resolve_jump(p, &p->jumps[i]);
    rank_blocks(p, p->function);
}

static void parse_tuning(struct parser *p)
{
    struct token name = take(p);
    unsigned values[3] = {1, 1, 1};
    for (int i = 0; i < 3 && at_number(p); i++) {
        values[i] = take_number(p, (struct type){'u', 32});
        take_if(p, ",");
    }
    if (is(name, ".reqntid"))
        memcpy(p->function->required_block, values, sizeof values);
    if (is(name, ".reqntid") || is(name, ".maxntid"))
        p->function->max_threads = BT_MIN(values[0] * values[1] * values[2], MAX_BLOCK);
    else if (!is(name, ".minnctapersm") && !is(name, ".maxnreg") && !is(name, ".noreturn"))
        reject_token(p, "unknown directive", name);
}

static void parse_function(struct parser *p, bool is_kernel)
{
    unsigned symbol_count = p->symbol_count;
    struct function *function = p->function = allocate(p, sizeof *function);
    p->frame_used = 0;
    *function = (struct function){.is_kernel = is_kernel,
                                  .register_count = RESERVED_REGISTERS,
                                  .frame_alignment = 16,
                                  .max_threads = MAX_BLOCK};
    if (take_if(p, "(")) {
        function->result = parse_parameter(p);
        expect(p, ")");
    }
    struct token name = take(p);
    function->name = memcpy(allocate(p, name.length + 1), name.text, name.length);
    if (take_if(p, "(") && !take_if(p, ")")) {
        do {
            struct slot slot = parse_parameter(p);
            *APPEND(p, function->parameters, function->parameter_count) = slot;
        } while (take_if(p, ","));
        expect(p, ")");
    }
    if (function->parameter_size > MAX_PARAMETER_SIZE)
        reject_token(p, "too much parameter space in", name);
    while (*p->token.text == '.')
        if (!skip_annotation(p))
            parse_tuning(p);

    struct function *declared = find_function(p, name);
    if (!declared)
        *APPEND(p, p->program->functions, p->program->function_count) = declared = function;
    if (!take_if(p, ";")) {
        if (declared->code || declared->parameter_count != function->parameter_count)
            reject_token(p, "conflicting definition of", name);
        *declared = *function;
        p->function = declared;
        expect(p, "{");
        parse_body(p);
    }
    p->function = NULL;
    p->symbol_count = symbol_count;
}

static bool parse_module(struct parser *p)
{
    if (setjmp(p->escape))
        return false;
    take(p);
    if (!is(p->token, ".version"))
        reject(p, "missing .version");
    while (p->token.length) {
        bool is_external = take_if(p, ".extern");
        if (take_if(p, ".visible") || take_if(p, ".weak") || take_if(p, ".common"))
            continue;
        if (is(p->token, ".entry") || is(p->token, ".func"))
            parse_function(p, is(take(p), ".entry"));
        else if (is_external && !is(p->token, ".shared"))
            reject(p, "unresolved external variable");
        else if (!skip_annotation(p) && !parse_declaration(p))
            reject_token(p, "unexpected", p->token);
    }
    for (unsigned i = 0; i < p->program->function_count; i++)
        if (p->program->functions[i]->is_kernel)
            lay_out_kernel(p, p->program->functions[i], i + 1);
    return true;
}

struct program *program_parse(const char *text, char error[ERROR_SIZE])
{
    struct parser parser = {
        .rest = text, .line = 1, .error = error, .program = NEW(struct program)};
    if (parse_module(&parser))
        return parser.program;
    program_free(parser.program);
    return NULL;
}

void program_free(struct program *program)
{
    for (unsigned i = 0; i < program->variable_count; i++)
        region_remove(program->variables[i]);
    for (struct chunk *chunk = program->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(program);
}
