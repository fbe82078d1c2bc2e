/* Floating-point arithmetic and conversions, in the host's current rounding mode. A double has so
 * many more digits than the narrower types that rounding twice does no harm, except in fma. */
#include "machine/machine.h"

#include <math.h>

union real {
    uint64_t bits;
    _Float16 half;
    float single;
    double wide;
};

static uint64_t flush(const struct instruction *inst, unsigned bits, uint64_t value)
{
    uint64_t exponent = bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : 0x7ffull << 52;
    bool flushes = inst->flags & FLUSHES && (inst->opcode != CVT || bits == 32);
    return flushes && !(value & exponent) ? value & 1ull << (bits - 1) : value;
}

static double decode(const struct instruction *inst, unsigned bits, uint64_t value)
{
    union real real = {flush(inst, bits, value)};
    return bits == 16 ? (double)real.half : bits == 32 ? real.single : real.wide;
}

static uint64_t encode(const struct instruction *inst, unsigned bits, double value)
{
    if (inst->flags & SATURATES)
        value = value > 0 ? BT_MIN(value, 1) : 0;
    if (inst->flags & RELU && value < 0)
        value = 0;
    if (isnan(value) && bits < 64)
        return low_bits(-1, bits - 1);
    union real real = {0};
    if (bits == 16)
        real.half = (_Float16)value;
    else if (bits == 32)
        real.single = (float)value;
    else
        real.wide = value;
    return flush(inst, bits, real.bits);
}

bool compare_reals(const struct instruction *inst, unsigned bits, uint64_t a, uint64_t b)
{
    double x = decode(inst, bits, a), y = decode(inst, bits, b);
    if (isunordered(x, y))
        return inst->mode >= EQU && inst->mode != ORDERED;
    switch (inst->mode >= EQU && inst->mode <= GEU ? inst->mode - EQU + EQ : inst->mode) {
    case EQ: return x == y;
    case NE: return x != y;
    case LT: return x < y;
    case LE: return x <= y;
    case GT: return x > y;
    case GE: return x >= y;
    default: return inst->mode == ORDERED;
    }
}

static bool is_of_class(enum mode mode, unsigned bits, double x)
{
    bool is_subnormal = x != 0 && fabs(x) < (bits == 32 ? 0x1p-126 : 0x1p-1022);
    switch (mode) {
    case FINITE: return isfinite(x);
    case INFINITE: return isinf(x);
    case NUMBER: return !isnan(x);
    case NOT_A_NUMBER: return isnan(x);
    case NORMAL: return isfinite(x) && !is_subnormal; /* to PTX, zero is normal */
    default: return is_subnormal;
    }
}

static double extreme(const struct instruction *inst, double x, double y)
{
    if (isunordered(x, y))
        return inst->flags & KEEPS_NAN ? NAN : isnan(x) ? y : x;
    bool is_less = x < y || (x == y && signbit(x));
    return is_less == (inst->opcode == MIN) ? x : y;
}

static double upper_word(double x)
{
    union real real = {.wide = x};
    real.bits &= ~(uint64_t)UINT32_MAX;
    return real.wide;
}

static double calculate(const struct instruction *inst, unsigned bits, double x, double y, double z)
{
    switch (inst->opcode) {
    case ADD: return x + y;
    case SUB: return x - y;
    case MUL: return x * y;
    case MAD:
    case FMA: return bits == 32 ? fmaf(x, y, z) : fma(x, y, z);
    case DIV: /* The fast form multiplies by a reciprocal, which may underflow. */
        return inst->flags & APPROXIMATE && fabs(y) > 0x1p126 ? x * copysign(0, y) : x / y;
    case MIN:
    case MAX: return extreme(inst, x, y);
    case RCP:
        return bits == 64 && inst->flags & APPROXIMATE ? upper_word(1 / upper_word(x)) : 1 / x;
    case SQRT: return sqrt(x);
    case RSQRT: return 1 / sqrt(x);
    case EX2: return exp2(x);
    case LG2: return log2(x);
    case SIN: return sin(x);
    case COS: return cos(x);
    case TANH: return tanh(x);
    default: return NAN;
    }
}

static uint64_t operate(const struct instruction *inst, unsigned bits, uint64_t a, uint64_t b,
                        uint64_t c)
{
    uint64_t sign = 1ull << (bits - 1);
    switch (inst->opcode) {
    case ABS: return flush(inst, bits, a) & ~sign;
    case NEG: return flush(inst, bits, a) ^ sign;
    case COPYSIGN: return (a & sign) | (b & ~sign);
    case TESTP: return is_of_class(inst->mode, bits, decode(inst, bits, a));
    default:
        return encode(inst, bits,
                      calculate(inst, bits, decode(inst, bits, a), decode(inst, bits, b),
                                decode(inst, bits, c)));
    }
}

uint64_t real_operation(const struct instruction *inst, uint64_t a, uint64_t b, uint64_t c,
                        BT_UNUSED uint64_t d)
{
    if (inst->type.kind != 'h')
        return operate(inst, inst->type.bits, a, b, c);
    return low_bits(operate(inst, 16, a, b, c), 16) | operate(inst, 16, a >> 16, b >> 16, c >> 16)
                                                          << 16;
}

static uint64_t clamp_to(struct type type, __int128 value)
{
    __int128 high = low_bits(-1, type.bits - (type.kind == 's')),
             low = type.kind == 's' ? -high - 1 : 0;
    return BT_MAX(low, BT_MIN(value, high));
}

static uint64_t convert_integer(const struct instruction *inst, uint64_t a)
{
    struct type to = inst->type;
    bool is_signed = inst->second_type.kind == 's';
    a = extend(a, inst->second_type);
    if (!is_real(to))
        return inst->flags & SATURATES ? clamp_to(to, is_signed ? (__int128)(int64_t)a : a)
                                       : extend(a, to);
    long double exact = is_signed ? (long double)(int64_t)a : a;
    return encode(inst, to.bits, to.bits == 32 ? (float)exact : (double)exact);
}

uint64_t conversion(const struct instruction *inst, uint64_t a, uint64_t b, BT_UNUSED uint64_t c,
                    BT_UNUSED uint64_t d)
{
    struct type to = inst->type, from = inst->second_type;
    if (!is_real(from))
        return convert_integer(inst, a);
    double x = decode(inst, from.bits, a);
    if (inst->flags & TO_INTEGRAL)
        x = nearbyint(x);
    if (to.kind == 'h')
        return encode(inst, 16, x) << 16 | encode(inst, 16, decode(inst, from.bits, b));
    if (to.kind == 'f')
        return encode(inst, to.bits, x);
    if (isnan(x))
        return from.bits == 64 || to.bits == 64 ? extend(1ull << (to.bits - 1), to) : 0;
    return clamp_to(to, (__int128)BT_MAX(-0x1p65, BT_MIN(x, 0x1p65)));
}
