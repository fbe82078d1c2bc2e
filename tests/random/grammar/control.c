/* Control flow. Every loop has a count of iterations that no other statement can touch. */
#include "random/grammar/writer.h"

void write_branch(struct writer *w)
{
    expand(w, ONE_OF(w, "if @C {@D}", "if @C {@D}", "if @C {@D} else {@D}",
                     "if @C {@D} else if @C {@D}", "if @K {@B} else {@B}"));
}

/* Each work-item walks along its own row. */
static const char *row_loop(struct writer *w)
{
    return ONE_OF(
        w, "for (int i = 0; i < n; i++) @V = @V * 3 + in[(x & 63) * n + i];",
        "for (int i = 0; i < n * 2; i++) @V += ((global const uchar *)in)[id * 3 + i];",
        "for (int i = 0; i < n + 9; i++) @V += in[(x & 15) * 50 + y + i] ^ in[x % 7 * 99 + y];",
        "for (int i = 0; i < n + 5; i++) @V = @V * 3 + in[(x & 63) * 8 + i] - in[x * 2 + i];");
}

void write_loop(struct writer *w)
{
    if (one_in(w, 6))
        expand(w, row_loop(w));
    else
        expand(w, ONE_OF(w, "for (uint i = @E % 5; i > 0; i--) {@L@V += i; }",
                         "for (int i = 0, last = @U & 3; i < last; i++) { @V += in[x + i];@L}",
                         "for (int i = lid; i < 70; i += SIZE + 16) { @V += in[i];@L}",
                         "{ int i = 0; do {@L} while (++i < 4 && @C); @V += i; }",
                         ("for (uint i = 0; i < (n & 3); i++) for (uint j = 0; j < x % 3; j++) {"
                          " if @C goto found$;@L}\n@S found$:;")));
}

bool write_exit(struct writer *w)
{
    if (w->place.may_break) {
        expand(w, ONE_OF(w, "if @C break;", "if @C continue;", "if @C { @S break; }"));
    } else if (w->place.may_return) {
        expand(w, ONE_OF(w, "if @C ", "if (@C && @C) "));
        write_return(w);
    }
    return w->place.may_break || w->place.may_return;
}

void write_switch(struct writer *w)
{
    bool is_uniform = one_in(w, 4);
    unsigned count = 2 + below(w, 3), gap = NUMBER_OF(w, 1, 1, 2, 1000);
    unsigned default_case = below(w, count + 1);
    const char *selector = is_uniform ? "(uint)@U" : ONE_OF(w, "@E", "@V", "(uint)@P");
    expandf(w, "switch (%s %% %u * %u) {\n", selector, count + 1, gap);
    for (unsigned i = 0; i < count; i++) {
        if (i == default_case)
            expand(w, "default:");
        else
            expandf(w, "case %u:", i * gap);
        expand(w, ONE_OF(w, is_uniform ? "@B" : "@D", " @S\n", " @V += #;\n", " @V = #;\n", ";\n"));
        expand(w, ONE_OF(w, "", "", "break;\n", "break;\n", is_uniform ? "" : "if @C break;\n"));
    }
    expand(w, "}");
}

/* A cycle of labels with a second entry, and further jumps among them. Each jump back uses up a
 * round. Where all are uniform, there may be barriers between them. */
static void write_graph(struct writer *w, bool is_uniform)
{
    const char *test = is_uniform ? "@K" : "@C";
    int graph = ++w->labels;
    unsigned count = NUMBER_OF(w, 2, 3, 3, 3, 4), entry = 1 + below(w, count - 1);
    expandf(w, "{ int left = %s;\n",
            is_uniform ? "@U & 3" : ONE_OF(w, "@V % 6", "2 + x % 5", "n + 1"));
    expandf(w, "if %s goto l%d_%u;\n", test, graph, entry);
    for (unsigned i = 0; i < count; i++) {
        expandf(w, "l%d_%u: ", graph, i);
        expand(w,
               ONE_OF(w, is_uniform ? "@B" : "@D", "@S ", "@V = @V * 33 + @V; ", "@V += left; "));
        bool is_last = i == count - 1;
        unsigned to = is_last && one_in(w, 2) ? entry : below(w, count + 1);
        if (to <= i || is_last)
            expandf(w, "if (left-- <= 0) goto l%d_%u; ", graph, count);
        if (to != i + 1 || is_last)
            expandf(w, "if %s goto l%d_%u;", test, graph, to);
        expand(w, "\n");
    }
    expandf(w, "goto l%d_0; l%d_%u:; }", graph, graph, count);
}

/* Loops with more than one entry. */
void write_jumps(struct writer *w)
{
    if (!one_in(w, 4)) {
        write_graph(w, one_in(w, 5));
        return;
    }
    expand(w, ONE_OF(w, "{ uint left = @E % 4; if @C goto b$; a$: @S b$: @S if (left--) goto a$; }",
                     "{ int i = @E % 4; if @C goto in$; for (; i > 0; i--) { @S in$:@L} }",
                     ("{ int left = @V % 4; switch (@E % 3) {"
                      " case 0: do { @S case 1: @V += left; case 2:@L} while (left-- > 0); } }")));
}
