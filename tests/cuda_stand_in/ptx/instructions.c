/* Instructions and their operands. */
#include "ptx/parser.h"

static const struct type integer = {'u', 64};

struct instruction *add_instruction(struct parser *p, enum opcode opcode)
{
    struct instruction *inst = APPEND(p, p->function->code, p->function->length);
    *inst = (struct instruction){
        .opcode = opcode, .vector = 1, .line = p->line, .function = p->function};
    return inst;
}

void take_target(struct parser *p)
{
    struct label jump = {take(p), p->scope, p->function->length - 1};
    *APPEND(p, p->jumps, p->jump_count) = jump;
}

static struct operand special_register(struct parser *p, struct token name)
{
    /* In the order of their enumeration. */
    static const char *const names[] = {
        "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",           "%ntid.y",
        "%ntid.z",      "%ctaid.x",     "%ctaid.y",     "%ctaid.z",          "%nctaid.x",
        "%nctaid.y",    "%nctaid.z",    "%laneid",      "%lanemask_eq",      "%lanemask_lt",
        "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%warpid",           "%smid",
        "%nsmid",       "%clock",       "%clock_hi",    "%dynamic_smem_size"};
    for (unsigned i = 0; i < BT_COUNT(names); i++)
        if (is(name, names[i]))
            return (struct operand){.kind = SPECIAL, .index = i};
    if (is(name, "%clock64") || is(name, "%globaltimer") || is(name, "%globaltimer_lo"))
        return (struct operand){.kind = SPECIAL, .index = CLOCK};
    if (is(name, "%globaltimer_hi"))
        return (struct operand){.kind = SPECIAL, .index = CLOCK_HIGH};
    if (is(name, "WARP_SZ"))
        return (struct operand){.kind = IMMEDIATE, .value = 32};
    if (is(name, "_"))
        return (struct operand){.kind = REGISTER, .index = SINK_REGISTER};
    reject_token(p, "unknown symbol", name);
}

static struct operand parse_operand(struct parser *p, struct type type)
{
    if (at_number(p))
        return (struct operand){.kind = IMMEDIATE, .value = take_number(p, type)};
    bool is_negated = take_if(p, "!");
    struct token name = take(p);
    struct symbol symbol;
    struct operand operand =
        find_symbol(p, name, &symbol) ? symbol.operand : special_register(p, name);
    operand.is_negated = is_negated;
    if (take_if(p, "+") || is(p->token, "-"))
        operand.value += take_number(p, integer);
    return operand;
}

static void parse_address(struct parser *p, struct instruction *inst)
{
    struct symbol symbol;
    if (inst->space == GENERIC && find_symbol(p, p->token, &symbol))
        inst->space = symbol.space;
    inst->address = parse_operand(p, integer);
    expect(p, "]");
}

/* Reads one operand, or those of {a, b} or a|b. */
static void parse_group(struct parser *p, struct type type, struct operand *list, uint8_t *count)
{
    bool is_vector = take_if(p, "{");
    do {
        if (*count == 4)
            reject(p, "too many operands");
        list[(*count)++] = parse_operand(p, type);
    } while (take_if(p, is_vector ? "," : "|"));
    if (is_vector)
        expect(p, "}");
}

/* Its handle and the coordinates become the inputs. */
static void parse_texture(struct parser *p, struct instruction *inst)
{
    parse_group(p, integer, inst->in, &inst->in_count);
    expect(p, ",");
    parse_group(p, inst->second_type, inst->in, &inst->in_count);
    expect(p, "]");
}

static struct slot parse_argument(struct parser *p)
{
    struct token name = take(p);
    struct symbol symbol;
    if (!find_symbol(p, name, &symbol) || symbol.operand.kind != IN_FRAME)
        reject_token(p, "expected a parameter, not", name);
    return (struct slot){symbol.operand.value, symbol.size};
}

static void parse_call(struct parser *p, struct instruction *inst)
{
    if (take_if(p, "(")) {
        inst->result = parse_argument(p);
        expect(p, ")");
        expect(p, ",");
    }
    struct token name = take(p);
    if (!(inst->callee = find_function(p, name)) || inst->callee->is_kernel)
        reject_token(p, "unknown function", name);
    unsigned count = 0;
    if (take_if(p, ",")) {
        expect(p, "(");
        while (!take_if(p, ")")) {
            struct slot slot = parse_argument(p);
            *APPEND(p, inst->arguments, count) = slot;
            take_if(p, ",");
        }
    }
    bool matches =
        count == inst->callee->parameter_count && inst->result.size <= inst->callee->result.size;
    for (unsigned i = 0; matches && i < count; i++)
        matches = inst->arguments[i].size == inst->callee->parameters[i].size;
    if (!matches)
        reject_token(p, "wrong arguments for", name);
}

static bool has_result(const struct instruction *inst)
{
    switch (inst->opcode) {
    case ST:
    case RED:
    case FENCE:
    case NANOSLEEP: return false;
    case BAR: return inst->type.bits;
    default: return inst->opcode < NOP || inst->opcode >= VOTE;
    }
}

static void parse_operands(struct parser *p, struct instruction *inst)
{
    bool reads_second_type = inst->opcode == CVT || inst->opcode == SET;
    do {
        if (inst->opcode == TEX && take_if(p, "["))
            parse_texture(p, inst);
        else if (take_if(p, "["))
            parse_address(p, inst);
        else if (has_result(inst) && !inst->out_count)
            parse_group(p, integer, inst->out, &inst->out_count);
        else
            parse_group(p, reads_second_type ? inst->second_type : inst->type, inst->in,
                        &inst->in_count);
    } while (take_if(p, ","));
}

static bool is_well_formed(const struct instruction *inst, unsigned inputs)
{
    for (unsigned i = 0; i < inst->out_count; i++)
        if (inst->out[i].kind != REGISTER)
            return false;
    if (has_result(inst) != (inst->out_count > 0) || inst->in_count < inputs)
        return false;
    if (inst->opcode >= LD && inst->opcode <= RED && !inst->address.kind)
        return false;
    switch (inst->opcode) {
    case LD: return inst->out_count == inst->vector;
    case TEX: return inst->out_count == 4 && inst->in_count == inputs;
    case ST: return inst->in_count == inst->vector;
    case ATOM: return inst->in_count == (inst->mode == COMPARE_EXCHANGE ? 2 : 1);
    case SET:
    case SETP: return inst->in_count == inputs + (inst->logic != NO_LOGIC);
    case CVT: return inst->in_count == (inst->type.kind == 'h' ? 2 : 1);
    case BAR: return inst->in_count == 1 + inst->out_count; /* of the whole block only */
    default: return inst->opcode == PACK || inst->in_count == inputs;
    }
}

void parse_instruction(struct parser *p, struct token first)
{
    struct instruction *inst = add_instruction(p, NOP);
    if (is(first, "@")) {
        inst->guard = parse_operand(p, integer);
        if (inst->guard.kind != REGISTER)
            reject(p, "a guard must be a register");
        first = take(p);
    }
    unsigned inputs = decode_mnemonic(p, first, inst);
    p->function->awaits_grid |= is(first, "griddepcontrol.wait");
    if (inst->opcode == CALL) {
        parse_call(p, inst);
    } else if (inst->opcode == BRX) {
        parse_group(p, integer, inst->in, &inst->in_count);
        expect(p, ",");
        take_target(p);
    } else if (inst->opcode == BRA) {
        take_target(p);
    } else if (!is(p->token, ";")) {
        parse_operands(p, inst);
    }

    if (inst->opcode == MOV && inst->in_count + inst->out_count > 2)
        inst->opcode = inst->in_count > 1 ? PACK : UNPACK;
    if (inst->opcode == RET && p->function->is_kernel)
        inst->opcode = EXIT;
    if (!is_well_formed(inst, inputs))
        reject_token(p, "wrong operands for", first);
    expect(p, ";");
}
