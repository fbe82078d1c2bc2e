/* Expressions. Each statement has a few operations to spend, after which only leaves are left. */
#include "random/grammar/writer.h"

static bool is_leaf(struct writer *w)
{
    return w->operations-- <= 0;
}

/* Never negative. */
const char *uniform(struct writer *w)
{
    return ONE_OF(w, "n", "n", "#", "#", "(int)get_group_id(0)", "(int)(in[#] % 9)", "(n >> 1)",
                  "u", "(int)get_local_size(0)");
}

const char *uniform_condition(struct writer *w)
{
    return ONE_OF(w, "(@U & 1)", "(n > #)", "(in[#] & 4)", "((u + n) & 2)");
}

const char *position(struct writer *w)
{
    if (is_leaf(w))
        return ONE_OF(w, "x", "x", "lid", "id");
    return ONE_OF(w, "x", "x", "lid", "id", "y", "p", "(@P + @U)", "(@P - #)", "(@U - @P)",
                  "(@P * 2)", "(@P * 3 + 1)", "(@P * 4)", "(@P * (n & 1))", "(@P ^ @U)",
                  "(@P | 32)", "(@P & 63)", "(@P & ((1 << (@U & 7)) - 1))", "(@P >> (@U & 7))",
                  "(@P >> 5)", "(@P % (@U + 1))", "(@P / 40)", "(@P % 50)", "min(@P, @U * 9)",
                  "max(@P, @U)", "(int)sub_sat((uint)@P, (uint)@U)", "(int)abs(@P - 20)",
                  "(int)(uchar)(@P + 250)", "(int)(char)@P", "(int)(short)(@P + 32760)",
                  "(x == @U ? 0 : @P)", "(@P < 30 ? @P : 60 - x)", "(int)(@E & 255)");
}

const char *input_index(struct writer *w)
{
    return ONE_OF(w, "clamp(@P, 0, 1000)", "(@P & 511)", "((uint)@P % 1000u)",
                  "(id / 4 * 4 % 1000)", "min((size_t)(uint)@P, (size_t)1000)", "(x + #)",
                  "(x * 2)", "(x * 3)", "(700 - x)", "(@U & 511)", "(uchar)(@P * 3 - #)",
                  "((uint)@P * 0x9e3779b1u >> 22)", "(gx & 1023)");
}

const char *condition(struct writer *w)
{
    return ONE_OF(w, "(@E & 1)", "(@V & 8)", "(@E < @E)", "(@P < @U * 3)", "(@U > 3)",
                  "(@E % 5 == 0)", "(f < 100.0f)", "(lid == #)", "(x & 4)",
                  "((@E & 3) && (@P & 1))", "((@E & 7) == 0 || @U == 2)");
}

static const char *private_element(struct writer *w)
{
    return ONE_OF(w, "small[@E % 5]", "large[@E % 20]", "large[(uint)@U % 20]",
                  "(uint)((uchar *)large)[@E % 80]", "record.b[@E % 3]", "v[@E & 3]", "v.y");
}

static const char *load(struct writer *w)
{
    return ONE_OF(w, "in[@I]", "in[@I]", "in[@I]", "vload3(0, in + @I).z",
                  "(uint)((global const ushort *)in)[@I]", "(uint)((global const char *)in)[@I]",
                  "table[@E & 7]", "in[@E & 63]", "in[@E & 31]",
                  "(uint)((global const uchar *)in + @U)[@E % 48]",
                  "(uint)((global const ushort *)in + @U)[@E & 127]");
}

static const char *arithmetic(struct writer *w)
{
    if (one_in(w, 3))
        return ONE_OF(w, "(@E + @E)", "(@E - @E)", "(@E * @E)", "(@E ^ @E)", "(@C ? @E : @E)");
    return ONE_OF(w, "(@E >> (@E & 31))", "(@E / (@E | 1))", "(@E % (@E % 77 + 1))",
                  "(uint)((int)@E / ((int)(@E & 1020) - 602))", "rotate(@E, @E)", "mul_hi(@E, @E)",
                  "clz(@E)", "min(@E, @E)", "(uint)(w >> 20)", "(uint)(w / (@E | 1))",
                  "(uint)(w * w % (w | 1) >> #)", "(uint)((long)(w << 30) / -(long)(@E | 2))",
                  "(uint)(w * w % 1000000007)", "convert_uint_sat(f * 3.0f)",
                  "as_uint(as_uchar4(@E).wzxy + (uchar)#)", "(uint)(short)@E", "twist(@E, @E)");
}

const char *expression(struct writer *w)
{
    if (is_leaf(w))
        return ONE_OF(w, "@V", "@V", "@V", "@V", "a", "#u", "(uint)x", "(uint)@U", "(uint)c");
    if (has(w, VECTORS))
        return ONE_OF(w, "@V", "(uint)@P", "v.y", "(uint)q.s9", "in[@I]", "(@V * #u + v.w)");
    if (has(w, ARRAYS) && one_in(w, 3))
        return private_element(w);
    switch (below(w, 6)) {
    case 0: return ONE_OF(w, "@V", "(uint)@P");
    case 1:
    case 2: return load(w);
    default: return arithmetic(w);
    }
}

const char *quad(struct writer *w)
{
    if (is_leaf(w))
        return ONE_OF(w, "v", "v", "as_uint4(q)", "o.hi", "(uint4)@E", "((uint4){1, #, @U, 4})");
    return ONE_OF(w, "v", "vload4(0, in + @I)", "vload4(x, in + #)", "vload4(@U & 63, in)",
                  "vload4(clamp(x - #, 0, 99), in)", "(@Q + @Q)", "(@Q * @Q)", "(@Q >> (@Q & 31))",
                  "(@Q).wzxx", "JOIN((@Q).zy, @E, (@Q).x)", "(@C ? @Q : @Q)", "min(@Q, @Q)",
                  "select(@Q, @Q, @Q < @Q)", "(@Q / 7)", "o.odd", "as_uint4(as_ulong2(@Q) * 77)",
                  "convert_uint4(vload4(@I, (global const uchar *)in))",
                  "as_uint4(convert_float4(@Q & 1023) * 0.5f)");
}
