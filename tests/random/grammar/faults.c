/* A fault for checked mode to find. One work-item commits it, on a line of its own.
 *
 * A wrong access stands at some statement of any function, and again at the kernel's end in case
 * that one is not reached. The work-item then leaves a mark, which it must never get to. */
#include "random/grammar/writer.h"

#include <string.h>

enum { MEAN_STATEMENTS = 3 }; /* before the one that gets the fault */

/* In the statements, `bad` is 1 for that work-item and 0 for the others. */
static const struct fault {
    const char *statement, *complaint;
    bool needs_group; /* of several work-items, which all get there */
} faults[] = {
    {"a += in[1099 + bad];", "read of 4 bytes at offset 4400 of `in`, which has 4400", false},
    {"a += in[(x & 63) - bad * ((x & 63) + 1)];", "read of 4 bytes at offset -4 of `in`", false},
    {"a += in[item + bad * 0x10000000];", "of `in`, which has 4400", false},
    {"if (bad) target[length] = a;", "of `target`, which has", false},
    {"a += source[item % length + bad * length];", "of `source`, which has", false},
    {"a += vload4(274, in + bad).w;", "read of 16 bytes at offset 4388 of `in`", false},
    {"atom_add(bins + length - 1 + bad, 0);", "of `bins`, which has", false},
    {"own[bad ? 256 : lid] += 1;", "read of 4 bytes at offset 1024 of `own`", false},
    {"if (bad) tile[256 + (a & 1023)] = a;", "of `tile`, which has 1024", false},
    {"small[a % 5 + 5 * bad] = a;", "of `small`, which has 20", false},
    {"for (int i = 0; i < 20 + bad; i++) a += large[i];", "at offset 80 of `large`", false},
    {"a += table[7 + bad];", "read of 4 bytes at offset 32 of `table`, which has 32", false},
    {"a += *(bad ? 0 : in + x % 8 + 8);", "read of 4 bytes at offset 0 of NULL", false},
    {"a += *(global const uint *)((global const char *)in + 8 + bad);", "misaligned read", false},
    {"{ global const uint *ends[] = {in + 1099, in + 1099}; a += ends[a & 1][bad]; }",
     "read of 4 bytes at offset 4400 of `in`, which has 4400", false},
    {"if (!bad) SYNC;", "does not reach this barrier", true},
    {"for (int i = 0; i < 2 - bad; i++) SYNC;", "does not reach this barrier", true},
    {"SYNC; tile[bad ? (lid + 1) % SIZE : lid] = lid; SYNC;", "races with the write", true},
    {"SYNC; own[lid] = a; a += own[bad ? (lid + 1) % SIZE : lid]; SYNC;", "races with the", true},
};

void choose_fault(struct writer *w, enum planting planting)
{
    struct random_kernel *kernel = w->kernel;
    bool has_groups = kernel->local_size[0] * kernel->local_size[1] > 1;
    do
        w->fault = &faults[below(w, BT_COUNT(faults))];
    while (w->fault->needs_group && !(has_groups && planting == ANY_FAULT));
    kernel->complaint = w->fault->complaint;

    /* The first row of the first group is never short. */
    unsigned culprits = w->fault->needs_group ? kernel->local_size[w->axis] : item_count(w);
    w->culprit = below(w, culprits);
}

static void write_fault(struct writer *w)
{
    bt_buffer_printf(w->text, "\n#line %d\n", FAULT_LINE);
    expandf(w, "{ int bad = item == %u; %s", w->culprit, w->fault->statement);
    if (!w->fault->needs_group)
        expandf(w, " if (bad) totals[%d] = 1;", FAULT_MARK);
    bt_buffer_printf(w->text, " }\n#line 1\n");
}

void perhaps_write_fault(struct writer *w)
{
    if (!w->fault || w->has_fault || w->fault->needs_group || !one_in(w, MEAN_STATEMENTS) ||
        (w->place.helper &&
         (strstr(w->fault->statement, "own") || strstr(w->fault->statement, "tile"))))
        return;
    w->has_fault = true;
    write_fault(w);
}

void write_last_fault(struct writer *w)
{
    if (w->fault)
        write_fault(w);
}
