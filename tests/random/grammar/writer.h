/* The grammar is made of patterns: source text in which these marks stand for random pieces.
 *
 *     #   a number below 12                    @S  a statement without control flow
 *     $   a number unique to this pattern      @B  a block of statements
 *     @U  an int that the whole group shares   @D  a block that only some work-items reach
 *     @P  a modest int, mostly with a stride   @L  the same, as the body of a loop
 *     @I  an index of `in`, with room for 16   @H  a block that nothing jumps out of
 *     @E  a uint                               @V  a uint that may be assigned to
 *     @Q  a uint4                              @A  the same, in private memory
 *     @C  a condition                          @T  the type of `source` and `target`
 *     @K  a condition that the group shares    @X  the dimension that is called x; @Y, the other
 *
 * Expressions have no side effects, so the order of their evaluation does not matter. A pattern may
 * name any variable of variables.c, and each function declares those that it names.
 */
#pragma once

#include "random/kernel.h"

enum { OUT_ROWS = 23, IN_WORDS = 1100, MIN_LENGTH = 4, MAX_PARAMETERS = 4 };

/* (type)(id * stride + start) */
struct wrapping {
    unsigned bits;
    bool is_signed;
    uint64_t stride, start;
};

struct helper {
    int number;
    const struct result *result;
    const struct parameter *parameters[MAX_PARAMETERS];
    int parameter_count;
    unsigned arguments; /* the variables of the kernel that it is handed */
    bool has_barriers, is_recursive, is_called;
};

/* What may be written at some place in a function. */
struct place {
    const struct helper *helper; /* or NULL, in the kernel */
    bool all_arrive; /* every work-item of the group gets here, and may meet a barrier */
    bool may_break, may_return;
};

struct writer {
    uint64_t state;
    struct random_kernel *kernel;
    struct bt_buffer *text;

    bool is_version_3; /* of OpenCL C */
    unsigned axis, element_bytes, bin_bytes;
    struct wrapping owned; /* the record of `target` that a work-item owns */
    unsigned record_length;
    struct helper helpers[MAX_HELPERS];
    int helper_count; /* that are complete */

    struct place place;
    int statements, operations; /* still to write, in this function and in this statement */
    unsigned features_due;      /* those that no statement has shown yet */
    int labels, counters;

    const struct fault *fault; /* to plant, or NULL */
    unsigned culprit;          /* the `item` that commits it */
    bool has_fault;            /* at some statement */
};

/* ---- writer.c ---- */

unsigned below(struct writer *w, unsigned limit);
bool one_in(struct writer *w, unsigned count);
bool has(const struct writer *w, enum feature feature);
unsigned item_count(const struct writer *w);
const char *integer_type(unsigned bits, bool is_signed);

#define PICK(w, type, ...) ((type[]){__VA_ARGS__})[below(w, BT_COUNT(((type[]){__VA_ARGS__})))]
#define ONE_OF(w, ...) PICK(w, const char *, __VA_ARGS__)
#define NUMBER_OF(w, ...) PICK(w, uint64_t, __VA_ARGS__)

void expand(struct writer *w, const char *pattern);
void expandf(struct writer *w, const char *format, ...) BT_PRINTF(2);

/* ---- expressions.c: the patterns for @U, @P, @I, @E, @Q, @C and @K ---- */

const char *uniform(struct writer *w);
const char *position(struct writer *w);
const char *input_index(struct writer *w);
const char *expression(struct writer *w);
const char *quad(struct writer *w);
const char *condition(struct writer *w);
const char *uniform_condition(struct writer *w);

/* ---- statements.c ---- */

void write_simple_statement(struct writer *w);
void write_statement(struct writer *w);

/* ---- control.c ---- */

void write_branch(struct writer *w);
void write_loop(struct writer *w);
void write_switch(struct writer *w);
void write_jumps(struct writer *w);
bool write_exit(struct writer *w); /* false if there is nothing to leave */

/* ---- indices.c ---- */

void choose_owned_index(struct writer *w);
void write_wrapping_access(struct writer *w);
void write_edge_access(struct writer *w);

/* ---- sharing.c ---- */

void write_barriers(struct writer *w);
void write_atomic(struct writer *w);
void write_lock(struct writer *w);
void write_aliased_access(struct writer *w);

/* ---- calls.c ---- */

void write_helper(struct writer *w, int statements);
bool write_call(struct writer *w); /* false if no helper may be called here */
void write_return(struct writer *w);
const char *assignable(struct writer *w);

/* ---- faults.c. The last two do nothing unless one has been chosen. ---- */

void choose_fault(struct writer *w, enum planting planting);
void perhaps_write_fault(struct writer *w);
void write_last_fault(struct writer *w);

/* ---- variables.c: sets of variables have a bit for each ---- */

/* With those that their first values need, unless they are `given`. */
unsigned variables_named(const char *text, unsigned given);
unsigned variable_called(const char *name);
unsigned kernel_arguments_among(unsigned variables);
void write_parameters(struct writer *w, unsigned arguments);
void write_arguments(struct writer *w, unsigned arguments);
void write_declarations(struct writer *w, unsigned variables);

/* Declares the uint `sum`, which depends on all the variables. Where some are vectors, it returns
 * true and also declares the uint4 `sums`. */
bool write_sums(struct writer *w, unsigned variables);

/* ---- program.c ---- */

void write_program(struct writer *w);
