/* The integer functions that libclc lacks, or has in a form that does not suit the vectoriser. */

/* Operands beyond 24 bits give an implementation-defined result. A plain product is the quickest,
 * and leaves the strides of index arithmetic in sight. */
#define MUL24(type)                                                                                \
    BUILTIN type mul24(type x, type y)                                                             \
    {                                                                                              \
        return AS(type, AS(uintn, x) * AS(uintn, y));                                              \
    }                                                                                              \
    BUILTIN type mad24(type x, type y, type z)                                                     \
    {                                                                                              \
        return AS(type, AS(uintn, x) * AS(uintn, y) + AS(uintn, z));                               \
    }
MUL24(intn)
MUL24(uintn)

/* A GPU has an instruction. Vectors of a CPU have only products of halves. */
#define WIDE_PRODUCT(element, index, type) (ulong)((type)x element * y element >> 64)
BUILTIN ulongn mul_hi(ulongn x, ulongn y)
{
    if (__bt_is_gpu())
        return (ulongn)(EACH(WIDE_PRODUCT, unsigned _BitInt(128)));
    ulongn x_low = x & UINT_MAX, y_low = y & UINT_MAX;
    ulongn middle = (x >> 32) * y_low + (x_low * y_low >> 32);
    return (x >> 32) * (y >> 32) + (middle >> 32) +
           ((x_low * (y >> 32) + (middle & UINT_MAX)) >> 32);
}

/* The sum in 128 bits fits if its high half only extends the sign. libclc gets this wrong. */
BUILTIN longn mad_sat(longn x, longn y, longn z)
{
    ulongn low = AS(ulongn, x) * AS(ulongn, y) + AS(ulongn, z);
    longn high = mul_hi(x, y) + (z >> 63) + (low < AS(ulongn, z) ? (longn)1 : (longn)0);
    return high == AS(longn, low) >> 63 ? AS(longn, low) : high >> 63 ^ LONG_MAX;
}

#define ACCUMULATE(element, index, operator) top operator x element
#define ANY_AND_ALL(type)                                                                          \
    BUILTIN int any(VEC(type) x)                                                                   \
    {                                                                                              \
        type top = 0;                                                                              \
        EACH(ACCUMULATE, |=);                                                                      \
        return top < 0;                                                                            \
    }                                                                                              \
    BUILTIN int all(VEC(type) x)                                                                   \
    {                                                                                              \
        type top = -1;                                                                             \
        EACH(ACCUMULATE, &=);                                                                      \
        return top < 0;                                                                            \
    }

/* cl_khr_extended_bit_ops. A field is moved to the top and back, which extends it. */
#define EXTRACT(name, result, type, element)                                                       \
    BUILTIN VEC(result) name(VEC(type) base, uint offset, uint count)                              \
    {                                                                                              \
        VEC(result)                                                                                \
        top = AS(VEC(result),                                                                      \
                 (VEC(element))(AS(VEC(element), base) << (BITS(type) - offset - count)));         \
        return count ? (VEC(result))(top >> (BITS(type) - count)) : (VEC(result))0;                \
    }

#define BIT_OPERATIONS(type, signed_type)                                                          \
    EXTRACT(bitfield_extract_signed, signed_type, type, u##signed_type)                            \
    EXTRACT(bitfield_extract_unsigned, u##signed_type, type, u##signed_type)                       \
    BUILTIN VEC(type) bitfield_insert(VEC(type) base, VEC(type) insert, uint offset, uint count)   \
    {                                                                                              \
        VEC(type) field = (type)(count ? ULONG_MAX >> (64 - count) << offset : 0);                 \
        return (base & ~field) | (insert << offset & field);                                       \
    }                                                                                              \
    BUILTIN VEC(type) bit_reverse(VEC(type) x)                                                     \
    {                                                                                              \
        return BY_WIDTH((type)(__builtin_bitreverse64(x) >> (64 - BITS(type))),                    \
                        __builtin_elementwise_bitreverse(x));                                      \
    }

#define BOTH_SIGNS(type)                                                                           \
    ANY_AND_ALL(type)                                                                              \
    BIT_OPERATIONS(type, type)                                                                     \
    BIT_OPERATIONS(u##type, type)
BOTH_SIGNS(char)
BOTH_SIGNS(short)
BOTH_SIGNS(int)
BOTH_SIGNS(long)
