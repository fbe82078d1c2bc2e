/* Accesses to `source`, `target` and `bins`, which have `length` elements beside a guard page. The
 * indices of inactive lanes lie beyond that page, or anywhere at all. */
#include "random/grammar/writer.h"

static uint64_t choose_stride(struct writer *w, unsigned bits)
{
    uint64_t all_ones = UINT64_MAX >> (64 - bits), stride;
    switch (below(w, 6)) {
    case 0: stride = 1 + below(w, 4); break;
    case 1: stride = (uint64_t)1 << below(w, bits); break;
    case 2:
    case 3: stride = next_random(&w->state) | 1; break;
    default: /* back in range after a few lanes */
        stride = all_ones / NUMBER_OF(w, 2, 3, 4, 5, 8, 16);
        stride += 1 + below(w, 3);
    }
    return one_in(w, 3) ? -stride : stride;
}

/* Sets the start so that some work-item's index is in range, and often the first or the last. */
static void aim(struct writer *w, struct wrapping *index, uint64_t first_id, unsigned limit)
{
    uint64_t id = first_id + below(w, w->kernel->local_size[w->axis]);
    uint64_t inside = below(w, limit);
    index->start = NUMBER_OF(w, 0, limit - 1, inside) - id * index->stride;
}

static struct wrapping choose_wrapping(struct writer *w)
{
    struct wrapping index = {.bits = NUMBER_OF(w, 8, 16, 32, 32, 32, 64)};
    index.is_signed = one_in(w, 3);
    index.stride = choose_stride(w, index.bits);
    return index;
}

static bool tells_items_apart(const struct writer *w, const struct wrapping *index)
{
    int free_bits = (int)index->bits - __builtin_ctzl(index->stride);
    return free_bits > 16 || (free_bits > 0 && item_count(w) <= 1u << free_bits);
}

void choose_owned_index(struct writer *w)
{
    w->record_length = NUMBER_OF(w, 1, 1, 1, 2, 3, 4);
    do {
        w->owned = choose_wrapping(w);
        if (!has(w, WRAPPING))
            w->owned.stride = NUMBER_OF(w, 1, 1, 1, -1, 2);
    } while (!tells_items_apart(w, &w->owned));
    aim(w, &w->owned, 0, w->kernel->length / w->record_length);
}

/* Opens a block that declares the index `h`. The arithmetic is unsigned, so it may wrap. */
static void declare_index(struct writer *w, const struct wrapping *index, const char *id,
                          const char *addend)
{
    const char *type = integer_type(index->bits, index->is_signed);
    if (index->bits == 64)
        expandf(w, "{ %s h = (ulong)%s * 0x%lxul + 0x%lxul%s; ", type, id, index->stride,
                index->start, addend);
    else
        expandf(w, "{ %s h = (uint)%s * 0x%xu + 0x%xu%s; ", type, id, (uint32_t)index->stride,
                (uint32_t)index->start, addend);
}

static void write_bounds_test(struct writer *w, const struct wrapping *index, unsigned divisor)
{
    if (index->is_signed)
        expandf(w, "if (h >= 0 && h < (int)length / %u) ", divisor);
    else
        expandf(w, "if (h < length / %u) ", divisor);
}

static void write_owned_store(struct writer *w)
{
    unsigned length = w->record_length;
    declare_index(w, &w->owned, "id", "");
    write_bounds_test(w, &w->owned, length);
    expand(w, one_in(w, 4) ? "if @C { " : "{ ");
    if (length > 1 && one_in(w, 3)) {
        expandf(w, "vstore%u((@T%u)(@T)@E, h, target); ", length, length);
    } else {
        unsigned fields = 1 + below(w, (1u << length) - 1);
        for (unsigned i = 0; i < length; i++)
            if (fields >> i & 1)
                expandf(w, "target[h * %u + %u] %s @E; ", length, i, ONE_OF(w, "=", "=", "^="));
    }
    expand(w, "} }");
}

static void write_access(struct writer *w, const char *index)
{
    bool loads = one_in(w, 2), adds = !loads || one_in(w, 2);
    expand(w, "{ ");
    if (loads)
        expandf(w, "@V += source[%s]; ", index);
    if (adds && one_in(w, 2))
        expandf(w, "atom_%s(&bins[%s]); ", ONE_OF(w, "inc", "inc", "dec"), index);
    else if (adds)
        expandf(w, "atom_%s(bins + (%s), @E); ", ONE_OF(w, "add", "add", "sub"), index);
    expand(w, "}");
}

/* An access at `h`, forced into range. */
static void write_bordered_access(struct writer *w, const struct wrapping *index)
{
    unsigned mask_bits = 31 - __builtin_clz(w->kernel->length);
    const char *type = index->bits == 64 ? "long" : "int";
    struct bt_buffer text = {0};
    switch (below(w, 6)) {
    case 0: bt_buffer_printf(&text, "h & %u", (1u << mask_bits) - 1); break;
    case 1: bt_buffer_printf(&text, "(u%s)h %% length", type); break;
    case 2: bt_buffer_printf(&text, "min((u%s)h, (u%s)length - 1)", type, type); break;
    case 3: bt_buffer_printf(&text, "clamp((%s)h, (%s)0, (%s)length - 1)", type, type, type); break;
    case 4: bt_buffer_printf(&text, "(u%s)h < length ? h : 0", type); break;
    default:
        bt_buffer_printf(&text, "(%s)h >> %u", integer_type(index->bits, false),
                         index->bits - BT_MIN(mask_bits, index->bits));
    }
    write_access(w, text.data);
    bt_buffer_free(&text);
}

void write_wrapping_access(struct writer *w)
{
    if (one_in(w, 5)) {
        write_owned_store(w);
        return;
    }
    struct wrapping index = choose_wrapping(w);
    bool is_from_offset = one_in(w, 3), loops = !index.is_signed && one_in(w, 6);
    aim(w, &index, is_from_offset ? w->kernel->offset[w->axis] : 0, w->kernel->length);
    const char *id = is_from_offset ? "gx" : ONE_OF(w, "x", "x", "id", "lid", "@P");
    declare_index(w, &index, id, ONE_OF(w, "", " + n", " - (n & 1)"));
    if (one_in(w, 8))
        expand(w, ONE_OF(w, "h ^= h >> 5; ", "h ^= n; ", "h >>= 2; ", "h = ~h; ", "h /= 3; "));
    if (loops)
        expandf(w, "for (int i = 0; i < n; i++, h += 0x%xu) ",
                (uint32_t)choose_stride(w, BT_MIN(index.bits, 32)));

    if (one_in(w, 3)) {
        write_bordered_access(w, &index);
    } else {
        write_bounds_test(w, &index, 1);
        write_access(w, "h");
    }
    expand(w, " }");
}

/* The ways of reading several elements at once, for which the compiler may read more than asked. */
static const char *edge_load(struct writer *w)
{
    return ONE_OF(
        w, "if (id < length) @V += source[id];", "if (x < length) @V += source[length - 1 - x];",
        "{ uint i = @P; if (i < length) @V += source[i]; }",
        "{ int i = x - #; if (i >= 0 && i < (int)length && @C) @V += source[i]; }",
        "@V += source[clamp(@P, 0, (int)length - 1)];", "@V += source[(uint)@P % length];",
        "@V += source[min((uint)id + #, length - 1)];",
        "if (2 * id < length) @V += source[2 * id];",
        "if (3 * x + 1 < length) @V += source[3 * x] ^ source[3 * x + 1] * 3u;",
        "if (4 * x + 2 < length) @V += source[4 * x] ^ source[4 * x + 2] * 3u;",
        "if (x + 2 < length) @V += source[x] ^ source[x + 1] * 3u ^ source[x + 2] * 5u;",
        "if (id < length / 3) { @T3 e = vload3(id, source); @V += e.x ^ e.z * 3u; }",
        "if (x < length / 4) v += convert_uint4(vload4(x, source));",
        "{ uint i = @E % length; if (i + 2 <= length) @V += vload2(0, source + i).y; }",
        /* Small tables that end with the buffer, or would reach beyond it. */
        "@V += (source + length - 4)[@E & 3];", "@V += (source + length - 3)[@E % 3];",
        "{ uint i = @E & 31; if (i < length) @V += source[i]; }",
        "{ uint i = @E & 15; if (i < 4) @V += (source + length - 4)[i]; }",
        "{ uint i = @E & 15; if (i >= 12) @V += source[i - 12]; }",
        "@V += source[length - 1 - (@E & 3)];", "@V += source[@E % length];",
        /* A uniform address that is out of range when no lane is active. */
        "{ uint i = length - 2 + @U; if (i + lid < length) @V += source[i]; }",
        "for (uint i = 0; i < n + 2 && x * 4 + i < length; i++) @V = @V * 3 + source[x * 4 + i];",
        "if ((x + 1) * n <= length) for (int i = 0; i < n; i++) @V = @V * 3 + source[x * n + i];",
        "for (uint i = id + length - min(length, 40u); i < length; i += 16) @V += source[i];");
}

void write_edge_access(struct writer *w)
{
    if (one_in(w, 4))
        write_owned_store(w);
    else
        expand(w, edge_load(w));
}
