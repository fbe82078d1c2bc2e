/* Memory that work-items share, or that has two names. No result depends on who comes first. */
#include "random/grammar/writer.h"

/* `totals` has one word for each kind of atomic, and then a block for each counter. */
enum { COUNTER_WORDS = 128, MAX_COUNTERS = MAX_BUFFER_BYTES / 4 / COUNTER_WORDS - 1 };

/* Each use of `tile` begins with a barrier, and so cannot disturb the one before. */
void write_barriers(struct writer *w)
{
    expand(w, ONE_OF(w, "SYNC; tile[lid] = @E; SYNC; @V += tile[(uint)@P % SIZE];",
                     "SYNC; tile[SIZE - 1 - lid] = @E; SYNC; u = tile[0] % 7;", "@S SYNC; @S",
                     "{ uint kept = @E; SYNC;@H@V += kept; }",
                     "{ global const uint *kept = in + @I; SYNC; @V += *kept; }",
                     "for (int i = 0, last = @U & 3; i < last; i++) {@BSYNC; u = (u + i) & 15; }",
                     "if @K {@BSYNC; } else {@B}",
                     "for (int i = 0; i < 2 + (lid & 3); i++) { if (i < 2) SYNC; @S }"));
}

static const char *local_atomic(struct writer *w)
{
    return ONE_OF(
        w, "SYNC; if (lid == 0) tile[0] = 0; SYNC; atomic_add(tile, @E); SYNC; @V ^= tile[0];",
        ("SYNC; tile[lid] = 0; SYNC; if (@C) atomic_add(tile + (uint)@P % SIZE, @E); "
         "SYNC; @V ^= tile[lid];"),
        "SYNC; tile[lid] = a; SYNC; atomic_min(tile + @E % SIZE, @E); SYNC; @V ^= tile[lid];",
        ("SYNC; tile[lid] = 0; SYNC; { uint h = (uint)lid * 0x40000001u + n; "
         "if (h < SIZE) atomic_inc(tile + h); } SYNC; @V ^= tile[lid];"));
}

static const char *global_atomic(struct writer *w)
{
    return ONE_OF(
        w, "atomic_add(totals + @E % 4, @E);", "atomic_sub(totals + (@U & 3), @E);",
        "atomic_max(totals + 4, @E);", "atomic_xor(totals + 5 + (@U & 1), @E);",
        "if @C atomic_or(totals + 7, 1u << (@E & @E & 31));",
        "if @C atomic_min((global int *)totals + 8, (int)@E);",
        "atom_add((global ulong *)totals + 5, w);", "@V += atomic_xchg(out + id, @E);",
        "@V += atomic_cmpxchg(out + id, @C ? out[id] : 0, @E);", "@V ^= atomic_add(own + lid, @E);",
        /* Histograms */
        "atom_inc(bins + @E % length);", "if @C atom_add(bins + (@E & 3), @E);",
        "{ uint i = @E & 8191; if (i < length) atom_sub(bins + i, @E); }",
        "atom_inc(bins + length - 1 - (@E & 3)); atom_add(bins + (uint)@P % length, @E);");
}

/* Who gets which ticket is open, but together they are 0, 1, 2... and each is used alike. */
static void write_ticket(struct writer *w, bool is_locked)
{
    bool is_local = w->place.all_arrive && one_in(w, 3);
    expandf(w, "{ global uint *mine = totals + %d;\n", COUNTER_WORDS * ++w->counters);
    if (is_local)
        expand(w, "local uint *counter = tile; SYNC; if (lid == 0) tile[0] = tile[1] = 0; SYNC;\n");
    else
        expand(w, "global uint *counter = mine;\n");

    const char *space = is_local ? "local" : "global";
    if (is_locked) {
        const char *lock = ONE_OF(w, "LOCK_BY_EXCHANGE", "LOCK_BY_COMPARING");
        const char *inside = ONE_OF(w, "", "", "mine[2] += @E; ", "if @C mine[2] += 3; ");
        expandf(w,
                "%s((%s atomic_uint *)counter + 1); uint ticket = *counter; *counter = ticket + 1; "
                "%sUNLOCK((%s atomic_uint *)counter + 1);\n",
                lock, space, is_local ? "" : inside, space);
    } else if (has(w, LOCKS)) {
        expand(w, "uint ticket = 0, seen;\nwhile ((seen = atomic_cmpxchg(counter, ticket, "
                  "ticket + 1)) != ticket) ticket = seen;\n");
    } else {
        expand(w, ONE_OF(w, "uint ticket = atomic_inc(counter);\n",
                         "uint ticket = atomic_add(counter, 3) / 3;\n",
                         "uint ticket = -atomic_dec(counter);\n"));
    }

    expand(w, ONE_OF(w, "", "", "ticket = ticket * 2 + n; ", "ticket = in[ticket & 511] % 200; "));
    if (one_in(w, 2))
        expand(w, "@H");
    if (w->place.all_arrive)
        expand(w, "SYNC; ");
    expand(w, ONE_OF(w, "atomic_add(mine + 3, ticket * ticket); }",
                     "if (ticket % 3 == 0) atomic_inc(mine + 3); }",
                     "if (ticket < 100) atomic_inc(mine + 4 + ticket); }",
                     "for (uint i = ticket & 3; i > 0; i--) atomic_add(mine + 3, i); }"));
}

void write_atomic(struct writer *w)
{
    if (w->counters < MAX_COUNTERS && one_in(w, 5))
        write_ticket(w, false);
    else
        expand(w, w->place.all_arrive && one_in(w, 2) ? local_atomic(w) : global_atomic(w));
}

void write_lock(struct writer *w)
{
    if (w->counters < MAX_COUNTERS)
        write_ticket(w, !one_in(w, 5));
}

/* A work-item reaches its words of rows 8 and 9 through both `out` and `twin`. */
void write_aliased_access(struct writer *w)
{
    expandf(w, "{ global uint *first = ROW(8), *second = twin + %zu; ",
            8 * (size_t)MAX_ITEMS - w->kernel->twin_origin / 4);
    if (w->place.all_arrive && one_in(w, 2))
        expand(w, "first[id] = @E; SYNC; "
                  "@V += second[id + get_local_size(@X) - 1 - 2 * get_local_id(@X)]; SYNC;");
    else
        expand(w,
               ONE_OF(w, "first[id] = @E; second[id] += @E; @V += first[id];",
                      "@V += second[id]; first[id] = @E; @V ^= second[id];",
                      "first[id] = @E; @V += second[id]; first[id] = @V;",
                      "second[id] = @E; if @C first[id] = @E; @V += second[id];",
                      "for (int i = 0; i < n; i++) first[id] += second[id] >> 3;",
                      "@V += first[id]; ((global uchar *)second)[4 * id + 1] = @E; "
                      "@V ^= first[id];",
                      "int i = ITEMS + id * 37 % ITEMS; atomic_add(second + i, @E); "
                      "@V += first[i];",
                      "*(@C ? first + id : second + id) = @E; @V += first[id] ^ second[id] * 3;"));
    expand(w, " }");
}
