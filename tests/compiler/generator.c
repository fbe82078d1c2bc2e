#include "compiler/generator.h"

#include "support/support.h"

struct generator {
    uint64_t state;
    struct bt_buffer *text;
    int depth, labels;
    bool has_barriers;
    bool is_wide;    /* it is vectorised by hand */
    bool in_loop;    /* that break and continue may leave */
    bool all_arrive; /* every work-item of the group runs this code */
    int statements;  /* still to write */
};

static int below(struct generator *g, int limit)
{
    return (int)(next_random(&g->state) % limit);
}

#define ONE_OF(g, ...)                                                                             \
    ((const char *[]){__VA_ARGS__})[below(g, BT_COUNT(((const char *[]){__VA_ARGS__})))]

static void expand(struct generator *g, const char *pattern);

/* An int that is the same in the whole group. */
static const char *uniform(struct generator *g)
{
    return ONE_OF(g, "n", "#", "#", "(int)get_group_id(0)", "(int)(in[#] % 9)", "(n >> 1)", "u",
                  "(int)get_local_size(0)");
}

/* An int of modest size that mostly has a stride. */
static const char *position(struct generator *g)
{
    if (g->depth > 6)
        return ONE_OF(g, "x", "lid", "id");
    return ONE_OF(g, "x", "x", "lid", "id", "y", "p", "(@P + @U)", "(@P - #)", "(@U - @P)",
                  "(@P * 2)", "(@P * 3 + 1)", "(@P * 4)", "(@P * (n & 1))", "(@P ^ @U)",
                  "(@P | 32)", "(@P & 63)", "(@P & ((1 << (@U & 7)) - 1))", "(@P >> (@U & 7))",
                  "(@P >> 5)", "(@P % (@U + 1))", "(@P / 40)", "(@P % 50)", "min(@P, @U * 9)",
                  "max(@P, @U)", "(int)sub_sat((uint)@P, (uint)@U)", "(int)abs(@P - 20)",
                  "(int)(uchar)(@P + 250)", "(int)(char)@P", "(x == @U ? 0 : @P)",
                  "(@P < 30 ? @P : 60 - x)", "(int)(@E & 255)");
}

/* An index with room for 16 words after it. */
static const char *input_index(struct generator *g)
{
    return ONE_OF(g, "clamp(@P, 0, 1000)", "(@P & 511)", "((uint)@P % 1000u)",
                  "(id / 4 * 4 % 1000)", "min((size_t)(uint)@P, (size_t)1000)", "(x + #)",
                  "(x * 2)", "(x * 3)", "(700 - x)", "(@U & 511)");
}

static const char *condition(struct generator *g)
{
    return ONE_OF(g, "(@E & 1)", "(@E < @E)", "(@P < @U * 3)", "(@U > 3)", "(@E % 5 == 0)",
                  "(f < 100.0f)", "(lid == #)", "((@E & 3) && (@P & 1))",
                  "((@E & 7) == 0 || @U == 2)");
}

/* A uint. */
static const char *expression(struct generator *g)
{
    if (g->is_wide)
        return ONE_OF(g, "@V", "(uint)@P", "v.y", "(uint)q.s9", "in[@I]", "(@V * #u + v.w)");
    if (g->depth > 3)
        return ONE_OF(g, "@V", "@V", "#u", "(uint)x", "(uint)@U", "(uint)c", "v.y");
    return ONE_OF(g, "@V", "(uint)@P", "in[@I]", "in[@I]", "(@E + @E)", "(@E - @E)", "(@E * @E)",
                  "(@E ^ @E)", "(@E >> (@E & 31))", "(@E / (@E | 1))", "(@E % (@E % 77 + 1))",
                  "(uint)((int)@E / ((int)(@E & 1022) - 601))", "(@C ? @E : @E)", "rotate(@E, @E)",
                  "mul_hi(@E, @E)", "clz(@E)", "min(@E, @E)", "small[@E % 5]", "large[@E % 40]",
                  "large[(uint)@U % 40]", "(uint)((uchar *)large)[@E % 160]", "(uint)(w >> 20)",
                  "(uint)(w / (@E | 1))", "(uint)(w * w % (w | 1) >> #)",
                  "(uint)((long)(w << 30) / -(long)(@E | 2))", "(uint)(w * w % 1000000007)",
                  "convert_uint_sat(f * 3.0f)", "v[@E & 3]",
                  "as_uint(as_uchar4(@E).wzxy + (uchar)#)", "vload3(0, in + @I).z",
                  "(uint)((global const ushort *)in)[@I]", "(uint)((global const char *)in)[@I]",
                  "table[@E & 7]", "in[@E & 63]", "in[@E & 31]",
                  "(uint)((global const uchar *)in + @U)[@E % 48]",
                  "(uint)((global const ushort *)in + @U)[@E & 127]", "record.b[@E % 3]",
                  "(uint)(short)@E", "twist(@E, @E)");
}

/* A uint4. */
static const char *quad(struct generator *g)
{
    if (g->depth > 2)
        return ONE_OF(g, "v", "as_uint4(q)", "o.hi", "(uint4)@E", "(uint4)(1, #, @U, 4)");
    return ONE_OF(g, "v", "vload4(0, in + @I)", "vload4(x, in + #)", "vload4(@U & 63, in)",
                  "vload4(clamp(x - #, 0, 99), in)", "(@Q + @Q)", "(@Q * @Q)", "(@Q >> (@Q & 31))",
                  "(@Q).wzxx", "(uint4)((@Q).zy, @E, (@Q).x)", "(@C ? @Q : @Q)", "min(@Q, @Q)",
                  "select(@Q, @Q, @Q < @Q)", "(@Q / 7)", "o.odd", "as_uint4(as_ulong2(@Q) * 77)",
                  "convert_uint4(vload4(@I, (global const uchar *)in))",
                  "as_uint4(convert_float4(@Q & 1023) * 0.5f)");
}

static const char *wide_statement(struct generator *g)
{
    return ONE_OF(
        g, "v += @Q;", "v ^= @Q;", "v.z = @E;", "@V += (@Q).y;", "o.even += @Q;",
        "o += vload8(x & 63, in);", "q += vload16(x, (global const uchar *)in + #);",
        "q = abs_diff(q, vload16(0, (global const uchar *)in + @I));",
        "q = add_sat(q.s123456789abcdef0, as_uchar16(@Q));", "o += convert_uint8(q.lo);",
        "vstore4(@Q, id, out);", "vstore4(@Q + vload4(id, out), id, out);",
        "vstore2((@Q).lo, ITEMS - 1 - id, out + 4 * ITEMS);",
        "vstore4(convert_uchar4(@Q), id, (global uchar *)(out + 6 * ITEMS));",
        "((global uchar2 *)(out + 7 * ITEMS))[id * 37 % ITEMS] = convert_uchar2((@Q).hi);");
}

static const char *simple_statement(struct generator *g)
{
    if (g->is_wide)
        return wide_statement(g);
    return ONE_OF(
        g, "@V = @E;", "@V += @E;", "@V ^= @E;", "c += @E;", "w = w * 0x100000001b3ul + @E;",
        "f = (float)(@E & 255) * 0.75f + sqrt(fabs(f)) / 3.0f;", "v += vload4(0, in + @I);",
        "v = v.wzyx * @E;", "v.xz ^= vload2(0, in + @I);", "v += vload8(0, in + @I).odd;",
        "small[@E % 5] = @E;", "large[@E % 40] += @E;", "((ushort *)large)[@E % 80] = @E;",
        "p = (p + @U) & 255;", "p = @P & 1023;", "out[id] += @E;", "out[2 * ITEMS - 1 - id] = @E;",
        "out[2 * ITEMS + 2 * id] = @E; out[2 * ITEMS + 2 * id + 1] = @V;",
        "out[2 * ITEMS + 2 * id + 1] += @E;", "vstore3(v.xyz, id, out + 4 * ITEMS);",
        "((global uchar *)(out + 7 * ITEMS))[id] = @E;",
        "((global uchar *)(out + 7 * ITEMS))[ITEMS + id * 37 % ITEMS] = @E;",
        "atomic_add(totals + @E % 4, @E);", "atomic_max(totals + 4, @E);",
        "atomic_xor(totals + 5 + (@U & 1), @E);",
        "record = *(global const struct record *)(in + @I);", "record.b[@E % 3] = @E;",
        "*(@C ? &small[1] : &large[7]) += @E;",
        "for (int i = 0; i < n; i++) @V = @V * 3 + in[(x & 63) * n + i];",
        "for (int i = 0; i < n * 2; i++) @V += ((global const uchar *)in)[id * 3 + i];",
        "for (int i = 0; i < n + 9; i++) @V += in[(x & 15) * 50 + y + i] ^ in[x % 7 * 99 + y];",
        "for (int i = 0; i < n + 5; i++) @V = @V * 3 + in[(x & 63) * 8 + i] - in[x * 2 + i];",
        "{ global const uchar *r = (global const uchar *)in + @I; @V += r[0] * r[1] - r[2]; }",
        "{ int i = @I; @V += in[i] * in[i + 1] - in[i + 2]; }");
}

/* Writes a pattern whose blocks only some work-items may reach. */
static void write_divergent(struct generator *g, const char *pattern, bool is_loop)
{
    struct generator outer = *g;
    g->all_arrive = false;
    g->in_loop |= is_loop;
    expand(g, pattern);
    g->all_arrive = outer.all_arrive;
    g->in_loop = outer.in_loop;
}

static void write_irreducible(struct generator *g)
{
    struct bt_buffer pattern = {0};
    int label = g->labels++;
    bt_buffer_printf(
        &pattern, "{ uint left = @E %% 4; if @C goto b%d; a%d: @S b%d: @S if (left--) goto a%d; }",
        label, label, label, label);
    write_divergent(g, pattern.data, false);
    bt_buffer_free(&pattern);
}

static const char *group_statement(struct generator *g)
{
    return ONE_OF(
        g, "SYNC; tile[lid] = @E; SYNC; @V += tile[(uint)@P % SIZE];",
        "SYNC; tile[SIZE - 1 - lid] = @E; SYNC; u = tile[0] % 7;", "SYNC;",
        "SYNC; if (lid == 0) tile[0] = 0; SYNC; atomic_add(tile, @E); SYNC; @V ^= tile[0];",
        ("SYNC; tile[lid] = 0; SYNC; if (@C) atomic_add(tile + (uint)@P % SIZE, @E); "
         "SYNC; @V ^= tile[lid];"),
        "for (int i = 0, last = @U & 3; i < last; i++) { @B u = (u + i) & 15; }",
        "if (@U & 1) { @B } else { @B }",
        "for (int i = 0; i < 2 + (lid & 3); i++) { if (i < 2) SYNC; @S }");
}

static void write_statement(struct generator *g)
{
    int kind = g->statements-- > 0 ? below(g, 20) : 19;
    if (kind < 3)
        write_divergent(g,
                        ONE_OF(g, "if @C { @B }", "if @C { @B } else { @B }",
                               "if @C { @B } else if @C { @B }",
                               "switch (@E % 5) { case 0: @S case 1: @S break; case 3: @S break; "
                               "default: @S }"),
                        false);
    else if (kind < 6)
        write_divergent(
            g,
            ONE_OF(g, "for (uint i = @E % 5; i > 0; i--) { @B @V += i; }",
                   "for (int i = 0, last = @U & 3; i < last; i++) { @V += in[x + i]; @B }",
                   "for (int i = lid; i < 70; i += SIZE + 16) { @V += in[i]; @B }",
                   "{ int i = 0; do { @B } while (++i < 4 && @C); @V += i; }"),
            true);
    else if (kind < 8 && g->in_loop)
        expand(g, ONE_OF(g, "if @C break;", "if @C continue;", "if @C { @S break; }"));
    else if (kind == 8 && !g->has_barriers)
        expand(g, ONE_OF(g, "if (@C && @C) return;", "if (@C && @C) goto done;"));
    else if (kind == 9)
        write_irreducible(g);
    else if (kind < 15 && g->has_barriers && g->all_arrive)
        expand(g, group_statement(g));
    else
        expand(g, simple_statement(g));
    bt_buffer_printf(g->text, "\n");
}

static void expand_symbol(struct generator *g, char symbol)
{
    if (symbol == 'B') {
        for (int count = 1 + below(g, 3); count > 0; count--)
            write_statement(g);
        return;
    }
    g->depth++;
    switch (symbol) {
    case 'C': expand(g, condition(g)); break;
    case 'E': expand(g, expression(g)); break;
    case 'I': expand(g, input_index(g)); break;
    case 'P': expand(g, position(g)); break;
    case 'Q': expand(g, quad(g)); break;
    case 'S': expand(g, simple_statement(g)); break;
    case 'U': expand(g, uniform(g)); break;
    default: expand(g, ONE_OF(g, "a", "b", "d"));
    }
    g->depth--;
}

/* # is a small number; @ and a letter stand for a random piece of that kind. */
static void expand(struct generator *g, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (*pattern == '@')
            expand_symbol(g, *++pattern);
        else if (*pattern == '#')
            bt_buffer_printf(g->text, "%d", below(g, 12));
        else
            bt_buffer_append(g->text, pattern, 1);
    }
}

static const char preamble[] = "#pragma OPENCL FP_CONTRACT OFF\n"
                               "#define SIZE (int)(get_local_size(0) * get_local_size(1))\n"
                               "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"
                               "struct record { uint a, b[3]; ushort c, d; };\n"
                               "constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
                               "uint twist(uint x, uint y) { while (x & 3) { if (y & 4) return y; "
                               "x--; y /= 2; } return x; }\n";

/* Further layers of the range only make the launch large, so that it gets tuned code. */
static const char head[] =
    "kernel void k(global uint *out, global const uint *in, global uint *totals, int n) {\n"
    "local uint tile[256];\n"
    "if (get_group_id(2)) return;\n"
    "int x = get_global_id(X), y = get_global_id(Y), id = y * get_global_size(X) + x;\n"
    "int lid = get_local_id(Y) * get_local_size(X) + get_local_id(X), p = x, u = #;\n"
    "uint a = in[id], b = x, d = n; float f = y; uint4 v = (uint4)(a, b, 1, d);\n";

static const char body[] =
    "uint small[5] = {a, b, 2, 3, 4}, large[40] = {a}; uchar c = a; ulong w = b;\n"
    "struct record record = {1, {a, 2, 3}};\n"
    "@B @B @B\n"
    "done: vstore4(v + (uint4)(a + c, b + p, d + u + small[a % 5], w + large[b % 40] + record.b[1]"
    " + record.d + as_uint(f)), id, out + 8 * ITEMS);\n}\n";

static const char wide_body[] =
    "uint8 o = vload8(x & 63, in); uchar16 q = vload16(x, (global const uchar *)in);\n"
    "@B @B @B\n"
    "done: vstore4(v + o.lo + o.hi + as_uint4(q) + (a + b + d + u), id, out + 8 * ITEMS);\n}\n";

struct random_kernel generate_kernel(uint64_t seed)
{
    static const size_t widths[] = {1, 2, 3, 5, 8, 13, 16, 17, 31, 32, 35, 48, 64, 64, 100, 128};
    struct random_kernel kernel = {0};
    struct generator g = {.state = seed, .text = &kernel.source, .all_arrive = true};
    g.has_barriers = below(&g, 5) < 2;
    g.is_wide = below(&g, 4) == 0;
    g.statements = 2 + below(&g, 12);
    kernel.n = below(&g, 12);

    size_t width = widths[below(&g, BT_COUNT(widths))], height = 1 + below(&g, width < 8 ? 9 : 2);
    unsigned along = below(&g, 4) == 0; /* the dimension that the kernel calls x */
    kernel.local_size[along] = width;
    kernel.local_size[1 - along] = height;
    kernel.global_size[along] = width * (1 + below(&g, width > 64 ? 2 : 3));
    kernel.global_size[1 - along] = height * (1 + below(&g, 2));
    kernel.local_size[2] = 1;
    kernel.global_size[2] =
        below(&g, 2) ? 1 : bt_divide_up(4096, kernel.global_size[0] * kernel.global_size[1]);

    bt_buffer_printf(g.text, "#define ITEMS %d\n#define X %u\n#define Y %u\n%s", MOST_ITEMS, along,
                     1 - along, preamble);
    if (below(&g, 2))
        bt_buffer_printf(g.text, "__attribute__((reqd_work_group_size(%zu, %zu, 1)))\n",
                         kernel.local_size[0], kernel.local_size[1]);
    expand(&g, head);
    expand(&g, g.is_wide ? wide_body : body);
    return kernel;
}
