/* The integer, relational and shuffling built-ins, each against a plain expression in C. */
#include "evaluate.h"

#include <limits.h>

CL_SUITE(integers);

enum { COUNT = 48 * 16 };

/* `exact` sees whole arrays x, y and z, and the index i. */
#define CHECK(expression, type, c_type, lanes, exact)                                              \
    do {                                                                                           \
        c_type x[COUNT], y[COUNT], z[COUNT], results[COUNT];                                       \
        fill_random(x, sizeof x, 1);                                                               \
        fill_random(y, sizeof y, 2);                                                               \
        fill_random(z, sizeof z, 3);                                                               \
        EVALUATE(expression, COUNT, {type, results}, {type, x}, {type, y}, {type, z},              \
                 .width = (lanes), .options = "-cl-std=CL3.0");                                    \
        for (size_t i = 0; i < COUNT; i++)                                                         \
            if (results[i] != (c_type)(exact))                                                     \
                cr_assert_fail("%s of %s is wrong at %zu", expression, type, i);                   \
    } while (0)

static int64_t saturated(__int128 value, int64_t lowest, int64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : (int64_t)value;
}

Test(integers, mad_sat_saturates_products_that_overflow)
{
    CHECK("mad_sat(x, y >> 29, z)", "int", int32_t, 1,
          saturated((int64_t)x[i] * (y[i] >> 29) + z[i], INT_MIN, INT_MAX));
    CHECK("mad_sat(x, y >> 61, z)", "long", int64_t, 2,
          saturated((__int128)x[i] * (y[i] >> 61) + z[i], LONG_MIN, LONG_MAX));
}

Test(integers, products_keep_the_part_asked_for)
{
    CHECK("mul_hi(x, y)", "long", int64_t, 1, (__int128)x[i] * y[i] >> 64);
    CHECK("mad24(x >> 8, y >> 8, z)", "int", int32_t, 4, (int64_t)(x[i] >> 8) * (y[i] >> 8) + z[i]);
}

Test(integers, any_and_all_look_at_top_bits)
{
    CHECK("(R)(any(x) + 2 * all(y))", "short", int16_t, 2,
          (x[i] < 0 || x[i ^ 1] < 0) + 2 * (y[i] < 0 && y[i ^ 1] < 0));
    CHECK("any(x)", "char", int8_t, 1, x[i] < 0);
}

Test(integers, shuffles_use_only_the_low_bits_of_the_mask)
{
    CHECK("shuffle(x, z)", "uint", uint32_t, 8, x[i / 8 * 8 + z[i] % 8]);
    CHECK("shuffle2(x, y, z)", "uchar", uint8_t, 4, (z[i] & 4 ? y : x)[i / 4 * 4 + z[i] % 4]);
}

static uint64_t reversed(uint64_t value, int bits)
{
    uint64_t result = 0;
    for (int bit = 0; bit < bits; bit++)
        result = result << 1 | (value >> bit & 1);
    return result;
}

Test(integers, bit_fields_may_be_empty_or_whole)
{
    CHECK("bitfield_extract_signed(x, 2, 3)", "char", int8_t, 1, (int8_t)(x[i] * 8) >> 5);
    CHECK("bitfield_extract_unsigned(x, 9, 7)", "ushort", uint16_t, 3, x[i] >> 9);
    CHECK("bitfield_extract_signed(x, 0, 64) + bitfield_extract_signed(y, 64, 0)", "long", int64_t,
          2, x[i]);
    CHECK("bitfield_insert(x, y, 4, z % 29)", "uint", uint32_t, 1,
          x[i] ^ ((x[i] ^ y[i] << 4) & ((1u << z[i] % 29) - 1) << 4));
    CHECK("bit_reverse(x)", "short", int16_t, 1, reversed(x[i], 16));
    CHECK("bit_reverse(x)", "uint", uint32_t, 4, reversed(x[i], 32));
}

static int32_t unsigned_by_signed(uint32_t a, uint32_t b)
{
    int32_t sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += (uint8_t)(a >> shift) * (int8_t)(b >> shift);
    return sum;
}

Test(integers, dot_products_of_bytes_mind_signs_and_saturate)
{
    CHECK("dot(as_uchar4(x), as_char4(y))", "int", int32_t, 1, unsigned_by_signed(x[i], y[i]));
    CHECK("dot_acc_sat_4x8packed_su_int(x, y, INT_MAX - 99)", "int", int32_t, 1,
          saturated(unsigned_by_signed(y[i], x[i]) + (INT_MAX - 99L), INT_MIN, INT_MAX));
}
