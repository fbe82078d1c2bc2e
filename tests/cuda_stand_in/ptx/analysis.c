/* What is worked out from whole functions: the order of their blocks, and their memory. */
#include "ptx/parser.h"

#include <limits.h>

/* The ranks are a weak topological order (Bourdoncle, 1993): a block comes after all that lead to
 * it, back edges aside, and a loop's exits after the whole loop. Lanes that run in this order meet
 * at post-dominators, wherever in the text those are. A block goes by its first position. */
struct ranking {
    struct instruction *code;
    unsigned *numbers, *stack;
    unsigned depth, last_number, next_rank;
};

static bool falls_through(const struct instruction *inst)
{
    switch (inst->opcode) {
    case BRA:
    case BRX:
    case RET:
    case EXIT:
    case TRAP: return inst->guard.kind;
    default: return true;
    }
}

static unsigned visit(struct ranking *r, unsigned block);

static unsigned reach(struct ranking *r, unsigned block, unsigned lowest)
{
    unsigned number = r->numbers[block] ? r->numbers[block] : visit(r, block);
    return BT_MIN(number, lowest);
}

static unsigned visit_successors(struct ranking *r, unsigned last)
{
    while (r->code[last].opcode < BRA && !r->code[last + 1].starts_block)
        last++;
    const struct instruction *inst = &r->code[last];
    unsigned lowest = UINT_MAX;
    if (inst->opcode == BRA)
        lowest = reach(r, inst->target, lowest);
    if (inst->opcode == BRX)
        for (unsigned i = inst->target + 1; i < r->code[inst->target].target; i++)
            lowest = reach(r, i, lowest);
    return falls_through(inst) ? reach(r, last + 1, lowest) : lowest;
}

/* Returns the lowest number of an unranked block that this one leads to. */
static unsigned visit(struct ranking *r, unsigned block)
{
    unsigned depth = r->depth, number = r->numbers[block] = ++r->last_number;
    r->stack[r->depth++] = block;
    unsigned lowest = visit_successors(r, block);
    if (lowest < number)
        return lowest;

    r->numbers[block] = UINT_MAX;
    while (--r->depth > depth)
        r->numbers[r->stack[r->depth]] = 0;
    if (lowest == number) /* it heads a loop, whose body is now ranked without it */
        visit_successors(r, block);
    r->code[block].rank = r->next_rank--;
    return UINT_MAX;
}

void rank_blocks(struct parser *p, struct function *function)
{
    struct instruction *code = function->code;
    unsigned length = function->length;
    code[0].starts_block = true;
    for (unsigned i = 0; i + 1 < length; i++) {
        if (code[i].opcode >= BRA)
            code[i + 1].starts_block = true;
        if (code[i].opcode == BRA)
            code[code[i].target].starts_block = true;
        if (code[i].opcode == BRX && code[code[i].target].opcode != BRA)
            reject(p, "brx needs a list of targets");
    }
    unsigned *scratch = allocate(p, 2 * sizeof *scratch * length);
    visit(&(struct ranking){code, scratch, scratch + length, .next_rank = length}, 0);
}

static void note_shared(const struct operand *operand, bool *is_used)
{
    if (operand->kind == IN_SHARED)
        is_used[operand->index] = true;
}

static void walk_calls(struct parser *p, struct function *function, unsigned mark, bool *is_used)
{
    if (function->visit == mark)
        return;
    if (!function->code)
        reject(p, "unresolved function '%s'", function->name);
    function->visit = mark;
    function->stack_size = 0; /* for calls back to it */
    uint64_t deepest = 0;
    for (unsigned i = 0; i < function->length; i++) {
        const struct instruction *inst = &function->code[i];
        note_shared(&inst->address, is_used);
        for (unsigned j = 0; j < inst->in_count; j++)
            note_shared(&inst->in[j], is_used);
        if (inst->callee) {
            walk_calls(p, inst->callee, mark, is_used);
            deepest = BT_MAX(deepest, inst->callee->stack_size);
        }
    }
    function->stack_size = function->local_size + deepest;
}

void lay_out_kernel(struct parser *p, struct function *kernel, unsigned visit)
{
    bool *is_used = allocate(p, p->shared_count);
    walk_calls(p, kernel, visit, is_used);

    kernel->shared_offsets = allocate(p, p->shared_count * sizeof *kernel->shared_offsets);
    uint64_t size = 0, dynamic_alignment = 1;
    for (unsigned i = 0; i < p->shared_count; i++) {
        if (is_used[i] && p->shared[i].size) {
            kernel->shared_offsets[i] = bt_round_up(size, p->shared[i].alignment);
            size = kernel->shared_offsets[i] + p->shared[i].size;
        } else if (is_used[i]) {
            dynamic_alignment = BT_MAX(dynamic_alignment, p->shared[i].alignment);
        }
    }
    kernel->shared_size = bt_round_up(size, dynamic_alignment);
    for (unsigned i = 0; i < p->shared_count; i++)
        if (!p->shared[i].size)
            kernel->shared_offsets[i] = kernel->shared_size;
    if (kernel->shared_size > DEFAULT_SHARED)
        reject(p, "'%s' uses too much shared data", kernel->name);
}
