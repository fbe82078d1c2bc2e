/* What the parts of the parser share. Errors jump out, so all memory belongs to the program. */
#pragma once

#include "ptx/program.h"

#include <setjmp.h>

struct token {
    const char *text;
    int length; /* 0 at the end */
};

struct symbol {
    struct token name;
    unsigned count; /* of the registers that `name<count>` declares */
    struct operand operand;
    enum space space;
    uint64_t size;
};

struct label {
    struct token name;
    unsigned scope, position;
};

struct shared_variable {
    uint64_t size, alignment; /* size 0 for dynamic memory */
};

struct parser {
    const char *rest;
    struct token token;
    unsigned line;
    jmp_buf escape;
    char *error;

    struct program *program;
    struct symbol *symbols; /* those in scope, innermost last */
    struct shared_variable *shared;
    unsigned symbol_count, shared_count;

    struct function *function;
    struct label *labels, *jumps;
    unsigned *outer_scopes; /* of each scope */
    unsigned label_count, jump_count, scope_count, scope;
    uint64_t frame_used; /* by the symbols in scope */
};

/* tokens.c */
_Noreturn void reject(struct parser *p, const char *format, ...) BT_PRINTF(2);
_Noreturn void reject_token(struct parser *p, const char *reason, struct token token);
struct token take(struct parser *p);
bool take_if(struct parser *p, const char *text);
void expect(struct parser *p, const char *text);
bool skip_annotation(struct parser *p);
bool at_number(const struct parser *p);
uint64_t take_number(struct parser *p, struct type type);
bool read_type(struct token name, struct type *type);

static inline bool same(struct token a, struct token b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool is(struct token token, const char *text)
{
    return *token.text == *text && same(token, (struct token){text, (int)strlen(text)});
}

/* program.c */
void *allocate(struct parser *p, size_t size);
void *with_room(struct parser *p, void *array, unsigned count, size_t size);
struct function *find_function(struct parser *p, struct token name);

/* Adds an element to an array, and gives its address. */
#define APPEND(p, array, count)                                                                    \
    ((array) = with_room(p, array, count, sizeof *(array)), &(array)[(count)++])

/* declarations.c */
bool parse_declaration(struct parser *p);
struct slot parse_parameter(struct parser *p);
bool find_symbol(struct parser *p, struct token name, struct symbol *found);

/* instructions.c and mnemonics.c */
struct instruction *add_instruction(struct parser *p, enum opcode opcode);
void take_target(struct parser *p);
void parse_instruction(struct parser *p, struct token first);

/* Returns the least number of inputs. */
unsigned decode_mnemonic(struct parser *p, struct token mnemonic, struct instruction *inst);

/* analysis.c */
void rank_blocks(struct parser *p, struct function *function);
void lay_out_kernel(struct parser *p, struct function *kernel, unsigned visit);
