/* The whole source: definitions, helpers and the kernel. */
#include "random/grammar/writer.h"

/* prelude.h has its own form of the first part. The oracle reads many programs as one file. */
static const char preamble[] =
    "#ifdef __OPENCL_VERSION__\n"
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define GROUP_SHARED local\n"
    "#define JOIN(pair, third, fourth) (uint4)(pair, third, fourth)\n"
    "#endif\n"
    "#ifndef ITEMS\n"
    "#define ITEMS %d\n"
    "#define ROW(number) (out + number * ITEMS)\n"
    "#define SIZE (int)(get_local_size(0) * get_local_size(1))\n"
    "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define NOINLINE __attribute__((noinline))\n"
    "#define ACQUIRE memory_order_acquire, memory_scope_device\n"
    "#define LOCK_BY_EXCHANGE(lock) while (atomic_exchange_explicit(lock, 1, ACQUIRE))\n"
    "#define LOCK_BY_COMPARING(lock) \\\n"
    "    for (uint seen = 0; !atomic_compare_exchange_weak_explicit(lock, &seen, 1, \\\n"
    "         memory_order_acquire, ACQUIRE); seen = 0)\n"
    "#define UNLOCK(lock) atomic_store_explicit(lock, 0, memory_order_release, "
    "memory_scope_device)\n"
    "struct fields { uint a, b[3]; ushort c, d; };\n"
    "constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    "static uint twist(uint x, uint y) {\n"
    "while (x & 3) { if (y & 4) return y; x--; y /= 2; } return x; }\n"
    "#endif\n";

static void write_definitions(struct writer *w)
{
    bt_buffer_printf(w->text, preamble, MAX_ITEMS);
    bt_buffer_printf(w->text, "#define bin %s\n", integer_type(8 * w->bin_bytes, false));
    if (one_in(w, 4))
        bt_buffer_printf(w->text, "#define OFFSET get_global_offset(%u)\n\n", w->axis);
    else
        bt_buffer_printf(w->text, "#define OFFSET %zuul\n\n", w->kernel->offset[w->axis]);
}

static void write_body(struct writer *w, int statements)
{
    w->place = (struct place){.all_arrive = has(w, BARRIERS),
                              .may_return = !has(w, BARRIERS) && !w->fault};
    w->statements = statements;
    do
        write_statement(w);
    while (w->statements > 0);
    if (w->helper_count > 0 && !w->helpers[w->helper_count - 1].is_called)
        write_call(w);
    if (w->helper_count > 0 && one_in(w, 2))
        write_call(w);
}

static void write_kernel(struct writer *w, int statements)
{
    struct bt_buffer body = {0}, *text = w->text;
    w->text = &body;
    write_body(w, statements);
    expand(w, "\ndone: a ^= item;\n");
    write_last_fault(w);
    w->text = text;
    unsigned variables = variables_named(body.data, 0);

    if (one_in(w, 8))
        expandf(w, "__attribute__((reqd_work_group_size(%zu, %zu, 1)))\n", w->kernel->local_size[0],
                w->kernel->local_size[1]);
    /* Further layers of the range only make a launch large, so that it gets specialised code. */
    expand(w, "kernel void k(global uint *out, global uint *twin, global const uint *in,\n"
              "global uint *totals, global const @T *source, global @T *target, global bin *bins,\n"
              "global uint *unused, local uint *own, int n, uint length) {\n"
              "if (get_group_id(2)) return;\n");
    write_declarations(w, variables);
    bt_buffer_append(text, body.data, body.size);
    bool stores_vector = write_sums(w, variables) && has(w, VECTORS);
    expand(w, stores_vector ? "vstore4(sums, item, ROW(19));\n}\n" : "ROW(18)[item] = sum;\n}\n");
    bt_buffer_free(&body);
}

void write_program(struct writer *w)
{
    write_definitions(w);
    w->features_due = w->kernel->features & ~(1u << CALLS | 1u << RECURSION);
    /* A few are long, for what only happens to large functions. */
    int extra = one_in(w, 60) ? 4 + below(w, 8) : 0;
    if (has(w, CALLS)) {
        for (int count = NUMBER_OF(w, 1, 1, 1, 1, 2, 2, MAX_HELPERS); count > 0; count--)
            write_helper(w, below(w, 2) + extra / 2);
        write_kernel(w, __builtin_popcount(w->features_due));
    } else {
        write_kernel(w, __builtin_popcount(w->features_due) + one_in(w, 4) + extra);
    }
    bt_buffer_printf(w->text, "#undef bin\n#undef OFFSET\n");
}
