/* Branches, calls and returns, which split paths. */
#include "machine/machine.h"

enum { CALL_COST = 16 };  /* bytes of stack, for the return address */
enum { FREE_DEPTH = 64 }; /* of calls, which a GPU's compiler would have inlined */

void reserve(struct warp *warp, size_t registers, size_t stack_size)
{
    if (registers > warp->register_capacity) {
        warp->register_capacity = BT_MAX(registers, 2 * warp->register_capacity);
        warp->registers = must(realloc(warp->registers, warp->register_capacity * sizeof(row)));
    }
    if (stack_size > warp->stack_capacity || !warp->stacks) {
        size_t capacity = bt_round_up(BT_MAX(stack_size + 1, 2 * warp->stack_capacity), 16);
        char *stacks = must(malloc(capacity * LANES));
        for (unsigned lane = 0; warp->stacks && lane < LANES; lane++)
            memcpy(stacks + lane * capacity, stack_of(warp, lane), warp->stack_capacity);
        free(warp->stacks);
        warp->stacks = stacks;
        warp->stack_capacity = capacity;
    }
}

/* Gives some lanes of the running path a path of their own. */
static struct path *split(struct machine *m, uint32_t lanes)
{
    if (lanes == m->path->lanes)
        return m->path;
    struct path *path = &m->warp->paths[m->warp->path_count++];
    *path = *m->path;
    path->lanes = lanes;
    m->path->lanes &= ~lanes;
    return path;
}

static uint64_t stack_cost(const struct function *callee, unsigned depth)
{
    return callee->local_size + (depth > FREE_DEPTH ? CALL_COST : 0);
}

static void call(struct machine *m, const struct instruction *inst)
{
    struct path *path = m->path;
    const struct function *callee = inst->callee;
    path->stack_used += stack_cost(callee, ++path->depth);
    if (path->stack_used > m->launch->stack_limit) {
        raise_fault(m, inst, ILLEGAL_ADDRESS, "stack overflow", path->stack_used);
        return;
    }
    uint64_t outer = path->frame;
    path->frame = bt_round_up(outer + inst->function->frame_size, callee->frame_alignment);
    path->first_register += inst->function->register_count;
    path->at = callee->code;
    reserve(m->warp, path->first_register + callee->register_count,
            path->frame + callee->frame_size);
    enter_path(m, path);
    FOR_LANES (lane, path->lanes) {
        m->registers[CALL_REGISTER][lane] = (uintptr_t)inst;
        m->registers[CALLER_FRAME_REGISTER][lane] = outer;
        char *stack = stack_of(m->warp, lane);
        for (unsigned i = 0; i < callee->parameter_count; i++)
            memcpy(stack + path->frame + callee->parameters[i].offset,
                   stack + outer + inst->arguments[i].offset, inst->arguments[i].size);
    }
}

/* The lanes among `lanes` whose value is that of the first. */
static uint32_t like_first(const uint64_t *values, uint32_t lanes)
{
    uint32_t alike = 0;
    FOR_LANES (lane, lanes)
        alike |= (uint32_t)(values[lane] == values[__builtin_ctz(lanes)]) << lane;
    return alike;
}

static void return_to_callers(struct machine *m, const struct function *callee)
{
    const uint64_t *calls = m->registers[CALL_REGISTER],
                   *frames = m->registers[CALLER_FRAME_REGISTER];
    for (uint32_t left = m->path->lanes, lanes; left; left &= ~lanes) {
        lanes = like_first(frames, like_first(calls, left));
        const struct instruction *site = (const struct instruction *)calls[__builtin_ctz(lanes)];
        uint64_t outer = frames[__builtin_ctz(lanes)];
        struct path *path = split(m, lanes);
        FOR_LANES (lane, lanes) {
            char *stack = stack_of(m->warp, lane);
            memcpy(stack + outer + site->result.offset, stack + path->frame + callee->result.offset,
                   site->result.size);
        }
        path->at = site + 1;
        path->frame = outer;
        path->first_register -= site->function->register_count;
        path->stack_used -= stack_cost(callee, path->depth--);
    }
}

static void branch_by_index(struct machine *m, const struct instruction *inst)
{
    row scratch;
    const uint64_t *indices = fetch(m, &inst->in[0], scratch);
    const struct instruction *list = &inst->function->code[inst->target];
    for (uint32_t left = m->path->lanes, lanes; left; left &= ~lanes) {
        lanes = like_first(indices, left);
        uint32_t index = indices[__builtin_ctz(lanes)];
        if (index < list->target - inst->target - 1)
            split(m, lanes)->at = list + 1 + index;
        else
            raise_fault(m, inst, ILLEGAL_INSTRUCTION, "branch index out of range", index);
    }
}

void transfer_control(struct machine *m, const struct instruction *inst, uint32_t lanes)
{
    if (lanes != m->path->lanes)
        split(m, m->path->lanes & ~lanes)->at = inst + 1;
    switch (inst->opcode) {
    case BRA: m->path->at = &inst->function->code[inst->target]; break;
    case BRX: branch_by_index(m, inst); break;
    case CALL: call(m, inst); break;
    case RET: return_to_callers(m, inst->function); break;
    case TRAP: raise_fault(m, inst, ILLEGAL_INSTRUCTION, "trap", 0); break;
    case EXIT:
        m->warp->live &= ~lanes;
        m->path->lanes = 0;
        break;
    default: arrive(m, inst);
    }
}
