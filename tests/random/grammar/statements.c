/* Chooses each statement, and writes those that involve one work-item and no jumps.
 *
 * The rows of `out` are 0 to 7 for scalars, 8 and 9 for aliases, 10 to 17 for vectors, and the rest
 * for a kernel's last values. Within a row, all statements agree on who owns what. */
#include "random/grammar/writer.h"

enum { MAX_OPERATIONS = 3 };

static const char *vector_statement(struct writer *w)
{
    return ONE_OF(w, "v += @Q;", "v ^= @Q;", "v.z = @E;", "@V += (@Q).y;", "o.even += @Q;",
                  "o += vload8(x & 63, in);", "q += vload16(x, (global const uchar *)in + #);",
                  "q = abs_diff(q, vload16(0, (global const uchar *)in + @I));",
                  "q = add_sat(q.s123456789abcdef0, as_uchar16(@Q));", "o += convert_uint8(q.lo);",
                  "vstore4(@Q, id, ROW(10));", "vstore4(@Q + vload4(id, ROW(10)), id, ROW(10));",
                  "vstore2((@Q).lo, ITEMS - 1 - id, ROW(14));",
                  "vstore4(convert_uchar4(@Q), id, (global uchar *)ROW(16));",
                  "((global uchar2 *)ROW(17))[id * 37 % ITEMS] = convert_uchar2((@Q).hi);");
}

static const char *array_statement(struct writer *w)
{
    return ONE_OF(w, "small[@E % 5] = @E;", "large[@E % 20] += @E;",
                  "((ushort *)large)[@E % 40] = @E;", "large[(uint)@U % 20] = @E;",
                  "record = *(global const struct fields *)(in + @I);", "record.b[@E % 3] = @E;",
                  "*(@C ? &small[1] : &large[7]) += @E;", "v += vload4(0, in + @I);",
                  "v = v.wzyx * @E;", "v.xz ^= vload2(0, in + @I);", "v += vload8(0, in + @I).odd;",
                  "vstore3(v.xyz, id, ROW(4));");
}

static const char *store(struct writer *w)
{
    return ONE_OF(w, "out[id] += @E;", "ROW(1)[ITEMS - 1 - id] = @E;",
                  "ROW(2)[2 * id] = @E; ROW(2)[2 * id + 1] = @V;", "ROW(2)[2 * id + 1] += @E;",
                  "if @C { uint old = out[id]; out[id] = @E; @V = old; }",
                  "{ uint old = ROW(1)[ITEMS - 1 - id]; ROW(1)[ITEMS - 1 - id] = @E; @V = old; }",
                  "((global uchar *)ROW(7))[id] = @E;",
                  "((global uchar *)ROW(7))[ITEMS + id * 37 % ITEMS] = @E;");
}

static const char *assignment(struct writer *w)
{
    return ONE_OF(
        w, "@V = @E;", "@V += @E;", "@V += @E;", "@V ^= @E;", "@V = @V * 33 + @E;", "c += @E;",
        "w = w * 0x100000001b3ul + @E;", "f = (float)(@E & 255) * 0.75f + sqrt(fabs(f)) / 3.0f;",
        "p = (p + @U) & 255;", "p = @P & 1023;", "{ uint old = a; a = b ^ @E; b = old; }",
        "{ global const uchar *r = (global const uchar *)in + @I; @V += r[0] * r[1] - r[2]; }",
        "{ int i = @I; @V += in[i] * in[i + 1] - in[i + 2]; }");
}

void write_simple_statement(struct writer *w)
{
    w->operations = below(w, MAX_OPERATIONS + 1);
    if (has(w, VECTORS))
        expand(w, vector_statement(w));
    else if (has(w, ARRAYS) && one_in(w, 2))
        expand(w, array_statement(w));
    else
        expand(w, one_in(w, 4) ? store(w) : assignment(w));
}

/* Returns false if the feature has no place here. */
static bool write_feature(struct writer *w, enum feature feature)
{
    switch (feature) {
    case ALIASES: write_aliased_access(w); return true;
    case ARRAYS: expand(w, array_statement(w)); return true;
    case ATOMICS: write_atomic(w); return true;
    case BRANCHES: write_branch(w); return true;
    case EDGES: write_edge_access(w); return true;
    case JUMPS: write_jumps(w); return true;
    case LOCKS: write_lock(w); return true;
    case LOOPS: write_loop(w); return true;
    case SWITCHES: write_switch(w); return true;
    case VECTORS: expand(w, vector_statement(w)); return true;
    case WRAPPING: write_wrapping_access(w); return true;
    case CALLS:
    case RECURSION: return write_call(w);
    default:
        if (w->place.all_arrive)
            write_barriers(w);
        return w->place.all_arrive;
    }
}

static enum feature choose_feature(struct writer *w)
{
    if (!w->features_due && one_in(w, 5))
        return NUMBER_OF(w, BRANCHES, BRANCHES, LOOPS);
    unsigned features = w->features_due ? w->features_due : w->kernel->features;
    enum feature feature;
    do
        feature = below(w, FEATURE_COUNT);
    while (!(features >> feature & 1));
    w->features_due &= ~(1u << feature);
    return feature;
}

void write_statement(struct writer *w)
{
    perhaps_write_fault(w);
    w->operations = below(w, MAX_OPERATIONS + 1);
    bool is_written = one_in(w, w->place.may_break ? 4 : 10) && write_exit(w);
    if (!is_written && w->statements-- > 0)
        is_written = write_feature(w, choose_feature(w));
    if (!is_written)
        write_simple_statement(w);
    expand(w, "\n");
}
