/* Runs one instruction, other than those of control, on some lanes of a warp. */
#include "machine/machine.h"

#include <fenv.h>
#include <sched.h>

static uint64_t uniform_special(struct machine *m, enum special special)
{
    switch (special) {
    case WARPID: return m->warp - m->warps;
    case SMID: return m->block_number % MULTIPROCESSORS;
    case NSMID: return MULTIPROCESSORS;
    case DYNAMIC_SHARED_SIZE: return m->launch->dynamic_shared;
    case CLOCK:
    case CLOCK_HIGH: m->warp->polls++; return now_ns() >> (special == CLOCK ? 0 : 32);
    default:
        return special >= NCTAID  ? m->launch->grid[special - NCTAID]
               : special >= CTAID ? m->block[special - CTAID]
                                  : m->launch->block[special - NTID];
    }
}

static uint32_t lane_special(enum special special, unsigned lane)
{
    uint32_t own = 1u << lane, below = own - 1;
    const uint32_t values[] = {lane, own, below, below | own, ~(below | own), ~below};
    return values[special - LANEID];
}

const uint64_t *fetch(struct machine *m, const struct operand *operand, row scratch)
{
    uint64_t value = operand->value;
    switch (operand->kind) {
    case REGISTER:
        if (!operand->is_negated)
            return m->registers[operand->index];
        for (unsigned lane = 0; lane < LANES; lane++)
            scratch[lane] = ~m->registers[operand->index][lane] & 1;
        return scratch;
    case IN_FRAME: value += m->path->frame; break;
    case IN_SHARED: value += m->launch->kernel->shared_offsets[operand->index]; break;
    case SPECIAL:
        if (operand->index < NTID)
            return m->warp->tid[operand->index];
        if (operand->index >= LANEID && operand->index <= LANEMASK_GE) {
            for (unsigned lane = 0; lane < LANES; lane++)
                scratch[lane] = lane_special(operand->index, lane);
            return scratch;
        }
        value = uniform_special(m, operand->index);
        break;
    default: break;
    }
    for (unsigned lane = 0; lane < LANES; lane++)
        scratch[lane] = value;
    return scratch;
}

static bool compare(const struct instruction *inst, struct type type, uint64_t a, uint64_t b)
{
    if (is_real(type))
        return compare_reals(inst, type.kind == 'h' ? 16 : type.bits, a, b);
    return compare_integers(inst->mode, type, a, b);
}

static uint64_t set(const struct instruction *inst, uint64_t a, uint64_t b, uint64_t c,
                    BT_UNUSED uint64_t d)
{
    bool is_pair = inst->second_type.kind == 'h';
    unsigned bits = is_pair ? 16 : inst->type.bits;
    uint64_t one = !is_real(inst->type) ? low_bits(-1, bits)
                   : bits == 16         ? 0x3c00
                                        : 0x3f800000,
             result = 0;
    for (unsigned shift = 0; shift <= (is_pair ? 16 : 0); shift += 16)
        if (combine(inst->logic, compare(inst, inst->second_type, a >> shift, b >> shift), c & 1))
            result |= one << shift;
    return result;
}

static uint64_t select_by_sign(const struct instruction *inst, uint64_t a, uint64_t b, uint64_t c,
                               BT_UNUSED uint64_t d)
{
    struct instruction test = {.mode = GE, .flags = inst->flags};
    return compare(&test, inst->second_type, c, 0) ? a : b;
}

static uint64_t map_address(const struct instruction *inst, uint64_t a, BT_UNUSED uint64_t b,
                            BT_UNUSED uint64_t c, BT_UNUSED uint64_t d)
{
    uint64_t window = inst->space == SHARED  ? SHARED_WINDOW
                      : inst->space == LOCAL ? LOCAL_WINDOW
                                             : 0;
    if (inst->opcode == CVTA) {
        if (inst->space == PARAMETER && a < WINDOW_SIZE) /* one in a function's frame */
            window = LOCAL_WINDOW;
        return inst->flags & TO_SPACE ? a - window : a + window;
    }
    if (inst->space == PARAMETER)
        window = PARAMETER_WINDOW;
    return window ? a - window < WINDOW_SIZE
                  : inst->space == GLOBAL && a - SHARED_WINDOW >= 2 * WINDOW_SIZE;
}

static operation *operation_of(const struct instruction *inst)
{
    switch (inst->opcode) {
    case CVT: return conversion;
    case SET: return set;
    case SLCT: return select_by_sign;
    case CVTA:
    case ISSPACEP: return map_address;
    default: return is_real(inst->type) ? real_operation : integer_operation;
    }
}

static uint64_t add_with_carry(struct warp *warp, const struct instruction *inst, unsigned lane,
                               const uint64_t *const in[4])
{
    unsigned bits = inst->type.bits, carry = inst->opcode >= ADDC ? warp->carries >> lane & 1 : 0;
    uint64_t a = in[0][lane], b = in[1][lane];
    if (inst->opcode == MAD || inst->opcode == MADC) {
        a = integer_product(inst, a, b);
        b = in[2][lane];
    }
    unsigned __int128 x = low_bits(a, bits), y = (unsigned __int128)low_bits(b, bits) + carry;
    unsigned __int128 sum = inst->opcode == SUB || inst->opcode == SUBC ? x - y : x + y;
    if (inst->flags & SETS_CARRY)
        warp->carries = (warp->carries & ~(1u << lane)) | (uint32_t)(sum >> bits & 1) << lane;
    return sum;
}

static void set_predicates(struct machine *m, const struct instruction *inst, uint32_t lanes,
                           const uint64_t *const in[4])
{
    uint64_t *out = m->registers[inst->out[0].index];
    FOR_LANES (lane, lanes) {
        uint64_t a = in[0][lane], b = in[1][lane], c = in[2][lane] & 1;
        bool first = compare(inst, inst->type, a, b);
        out[lane] = combine(inst->logic, first, c);
        if (inst->out_count > 1) {
            bool second =
                inst->type.kind == 'h' ? compare(inst, inst->type, a >> 16, b >> 16) : !first;
            m->registers[inst->out[1].index][lane] = combine(inst->logic, second, c);
        }
    }
}

static void repack(struct machine *m, const struct instruction *inst, uint32_t lanes,
                   const uint64_t *const in[4])
{
    unsigned in_bits = inst->type.bits / inst->in_count,
             out_bits = inst->type.bits / inst->out_count;
    FOR_LANES (lane, lanes) {
        uint64_t whole = 0;
        for (unsigned i = 0; i < inst->in_count; i++)
            whole |= low_bits(in[i][lane], in_bits) << i * in_bits;
        for (unsigned i = 0; i < inst->out_count; i++)
            m->registers[inst->out[i].index][lane] = whole >> i * out_bits;
    }
}

static void nap(struct machine *m, uint32_t nanoseconds)
{
    m->warp->polls += 32;
    if (nanoseconds < 20000) /* the host would sleep for far longer */
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = BT_MIN(nanoseconds, 1000000)}, NULL);
}

static void compute(const struct instruction *inst, uint32_t lanes, uint64_t *out,
                    const uint64_t *const in[4])
{
    static const int roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    operation *operate = operation_of(inst);
    if (inst->rounding)
        fesetround(roundings[inst->rounding]);
    FOR_LANES (lane, lanes)
        out[lane] = operate(inst, in[0][lane], in[1][lane], in[2][lane], in[3][lane]);
    if (inst->rounding)
        fesetround(FE_TONEAREST);
}

void execute(struct machine *m, const struct instruction *inst, uint32_t lanes)
{
    if (inst->opcode >= LD && inst->opcode <= RED) {
        access_memory(m, inst, lanes);
        return;
    }
    static const row zeros;
    row scratch[4];
    const uint64_t *in[4] = {zeros, zeros, zeros, zeros};
    for (unsigned i = 0; i < inst->in_count; i++)
        in[i] = fetch(m, &inst->in[i], scratch[i]);
    uint64_t *out = m->registers[inst->out[0].index];

    switch (inst->flags & SETS_CARRY ? ADDC : inst->opcode) {
    case MOV:
        if (lanes == UINT32_MAX)
            memmove(out, in[0], sizeof(row));
        else
            FOR_LANES (lane, lanes)
                out[lane] = in[0][lane];
        break;
    case SELP:
        FOR_LANES (lane, lanes)
            out[lane] = in[2][lane] & 1 ? in[0][lane] : in[1][lane];
        break;
    case ADDC:
    case SUBC:
    case MADC:
        FOR_LANES (lane, lanes)
            out[lane] = add_with_carry(m->warp, inst, lane, in);
        break;
    case ACTIVEMASK:
        FOR_LANES (lane, lanes)
            out[lane] = lanes;
        break;
    case SETP: set_predicates(m, inst, lanes, in); break;
    case PACK:
    case UNPACK: repack(m, inst, lanes, in); break;
    case TEX: read_texture(m, inst, lanes, in); break;
    case FENCE: m->fence++; break;
    case NANOSLEEP: nap(m, in[0][__builtin_ctz(lanes)]); break;
    case NOP: break;
    default: compute(inst, lanes, out, in);
    }
}
