/* Arithmetic on integers, bits and predicates. */
#include "machine/machine.h"

bool compare_integers(enum mode mode, struct type type, uint64_t a, uint64_t b)
{
    a = extend(a, type);
    b = extend(b, type);
    bool is_less = type.kind == 's' ? (int64_t)a < (int64_t)b : a < b;
    switch (mode) {
    case EQ: return a == b;
    case NE: return a != b;
    case LT:
    case LO: return is_less;
    case LE:
    case LS: return is_less || a == b;
    case GT:
    case HI: return !is_less && a != b;
    default: return !is_less;
    }
}

uint64_t integer_product(const struct instruction *inst, uint64_t a, uint64_t b)
{
    bool is_24 = inst->opcode == MUL24 || inst->opcode == MAD24;
    struct type type = {inst->type.kind, is_24 ? 24 : inst->type.bits};
    a = extend(a, type);
    b = extend(b, type);
    if (inst->mode != HI)
        return a * b;
    unsigned shift = is_24 ? 16 : type.bits;
    if (type.kind == 's')
        return (__int128)(int64_t)a * (int64_t)b >> shift;
    return (unsigned __int128)a * b >> shift;
}

static uint64_t saturate(const struct instruction *inst, int64_t value)
{
    return inst->flags & SATURATES ? BT_MAX(INT32_MIN, BT_MIN(value, INT32_MAX)) : value;
}

static uint64_t divide(const struct instruction *inst, uint64_t a, uint64_t b)
{
    bool is_quotient = inst->opcode == DIV;
    if (!b)
        return -1;
    if (inst->type.kind != 's')
        return is_quotient ? a / b : a % b;
    if ((int64_t)b == -1)
        return is_quotient ? -a : 0;
    return is_quotient ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b;
}

static uint64_t extract_field(struct type type, uint64_t value, unsigned start, unsigned length)
{
    if (!length)
        return 0;
    if (start >= type.bits)
        return type.kind == 's' && (int64_t)value < 0 ? -1 : 0;
    return extend(value >> start, (struct type){type.kind, BT_MIN(length, type.bits - start)});
}

static uint64_t insert_field(uint64_t field, uint64_t value, unsigned start, unsigned length)
{
    if (start >= 64)
        return value;
    uint64_t mask = low_bits(-1, length) << start;
    return (value & ~mask) | (field << start & mask);
}

static unsigned byte_selector(enum mode mode, unsigned control, unsigned i)
{
    unsigned choice = control & 3;
    switch (mode) {
    case FORWARD_4: return choice + i;
    case BACKWARD_4: return (choice - i) & 7;
    case REPLICATE_8: return choice;
    case CLAMP_LEFT: return BT_MAX(choice, i);
    case CLAMP_RIGHT: return BT_MIN(choice, i);
    case REPLICATE_16: return 2 * (choice & 1) + (i & 1);
    default: return control >> 4 * i & 15;
    }
}

static uint64_t permute(enum mode mode, uint64_t bytes, unsigned control)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = byte_selector(mode, control, i);
        uint64_t byte = bytes >> 8 * (selector & 7) & 255;
        result |= (selector & 8 ? 255 * (byte >> 7) : byte) << 8 * i;
    }
    return result;
}

static uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, unsigned table)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 8; i++)
        if (table >> i & 1)
            result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
    return result;
}

static uint64_t dot_product(const struct instruction *inst, uint64_t a, uint64_t b)
{
    unsigned count = inst->opcode == DP4A ? 4 : 2, bits = 32 / count;
    uint64_t sum = 0;
    b >>= inst->mode == HI ? 16 : 0;
    for (unsigned i = 0; i < count; i++)
        sum += extend(a >> i * bits, (struct type){inst->type.kind, bits}) *
               extend(b >> i * 8, (struct type){inst->second_type.kind, 8});
    return sum;
}

static uint64_t reverse(uint64_t value, unsigned bits)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

static uint64_t find_top_bit(const struct instruction *inst, uint64_t value)
{
    if (inst->type.kind == 's' && (int64_t)value < 0)
        value = ~value;
    if (!value)
        return -1;
    unsigned position = 63 - __builtin_clzll(value);
    return inst->flags & SHIFT_AMOUNT ? inst->type.bits - 1 - position : position;
}

static unsigned bit_count(const struct instruction *inst, uint32_t count)
{
    return inst->flags & CLAMPS ? BT_MIN(count, 32) : count & 31;
}

uint64_t integer_operation(const struct instruction *inst, uint64_t a, uint64_t b, uint64_t c,
                           uint64_t d)
{
    struct type type = inst->type;
    uint64_t x = extend(a, type), y = extend(b, type);
    uint32_t shift = b;
    switch (inst->opcode) {
    case ADD: return saturate(inst, x + y);
    case SUB: return saturate(inst, x - y);
    case MUL:
    case MUL24: return integer_product(inst, a, b);
    case MAD:
    case MAD24:
        return saturate(inst,
                        integer_product(inst, a, b) + (inst->mode == WIDE ? c : extend(c, type)));
    case DIV:
    case REM: return divide(inst, x, y);
    case ABS: return (int64_t)x < 0 ? -x : x;
    case NEG: return -x;
    case MIN: return compare_integers(LT, type, x, y) ? x : y;
    case MAX: return compare_integers(LT, type, x, y) ? y : x;
    case SAD: return c + (compare_integers(LT, type, x, y) ? y - x : x - y);
    case AND: return x & y;
    case OR: return x | y;
    case XOR: return x ^ y;
    case NOT: return ~x;
    case CNOT: return !x;
    case SHL: return shift < 64 ? x << shift : 0;
    case SHR:
        return type.kind == 's' ? (uint64_t)((int64_t)x >> BT_MIN(shift, 63))
               : shift < 64     ? x >> shift
                                : 0;
    case SHF:
        return inst->mode == LEFT ? (y << 32 | x) << bit_count(inst, c) >> 32
                                  : (y << 32 | x) >> bit_count(inst, c);
    case POPC: return __builtin_popcountll(x);
    case CLZ: return x ? __builtin_clzll(x) - (64 - type.bits) : type.bits;
    case BFIND: return find_top_bit(inst, x);
    case BREV: return reverse(x, type.bits);
    case BFE: return extract_field(type, x, b & 255, c & 255);
    case BFI: return insert_field(x, y, c & 255, d & 255);
    case BMSK: return insert_field(-1, 0, bit_count(inst, a), bit_count(inst, b));
    case SZEXT: return extract_field(type, x, 0, bit_count(inst, b));
    case PRMT: return permute(inst->mode, y << 32 | x, c);
    case LOP3: return look_up_bits(a, b, c, d);
    case DP4A:
    case DP2A: return dot_product(inst, a, b) + c;
    default: return JUNK;
    }
}
