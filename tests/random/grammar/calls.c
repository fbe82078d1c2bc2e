/* Helper functions, named f0, f1 and so on, and calls to them. Each may call those before it.
 * A recursive one calls itself, directly or through g0, g1..., until its `depth` is 0. */
#include "random/grammar/writer.h"

struct parameter {
    const char *type, *name; /* a name from variables.c takes that variable's place */
    const char *arguments[3];
    const char *pointee; /* a uint that the helper may assign to */
};

/* Every helper has the first. Only OpenCL C 3.0 has the last, a generic pointer. */
static const struct parameter parameters[] = {
    {"uint ", "a", .arguments = {"@E", "@V", "a"}},
    {"uint ", "b", .arguments = {"@E", "(uint)@U", "(uint)x"}},
    {"int ", "p", .arguments = {"x", "x + @U", "@P & 1023"}},
    {"int ", "u", .arguments = {"n", "#", "@U & 15"}},
    {"uchar ", "c", .arguments = {"c", "@E", "x"}},
    {"ulong ", "w", .arguments = {"w", "gx", "(ulong)@E << 20"}},
    {"float ", "f", .arguments = {"f", "1.5f", "(float)(@E & 255)"}},
    {"uint4 ", "v", .arguments = {"v", "v", "@Q"}},
    {"struct fields ", "record",
     .arguments = {"record", "record", "*(global const struct fields *)(in + @I)"}},
    {"private uint *", "small", {"small", "small", "large + @E % 15"}, "small[1]"},
    {"private uint *", "cell", {"&@A", "&@A", "@C ? &a : &b"}, "(*cell)"},
    {"private uint *", "other", {"&@A", "small + @E % 5", "&record.b[1]"}, "(*other)"},
    {"private struct fields *", "fields", {"&record", "&record", "&record"}, "fields->b[1]"},
    {"global uint *",
     "slot",
     {"out + id", "ROW(1) + ITEMS - 1 - id", "ROW(2) + 2 * id"},
     "(*slot)"},
    {"local uint *", "spot", {"own + lid", "own + lid", "own + lid"}, "(*spot)"},
    {"uint *", "any", {"&@A", "out + id", "@C ? (uint *)&a : (uint *)(own + lid)"}, "(*any)"},
};

struct result {
    const char *type;
    const char *value; /* made of `sum` */
    const char *use;   /* of `got` */
};

static const struct result results[] = {
    {"uint ", "sum", "@V += got;"},
    {"uint ", "sum", "@V = got;"},
    {"bool ", "sum & 4", "if (got) { @S }"},
    {"short ", "sum", "@V += got;"},
    {"ulong ", "sum * 0x100000001b3ul", "w ^= got;"},
    {"float ", "sum & 255", "f = got;"},
    {"uint4 ", "(uint4){sum, a, 2, sum >> 3}", "v += got;"},
    {"struct fields ", "(struct fields){a, {1, sum, 3}, 4, a}", "record = got;"},
    {"global uint *", "sum & 1 ? out + id : ROW(2) + 2 * id", "*got += @E;"},
    {"void ", NULL, ""},
};

const char *assignable(struct writer *w)
{
    const struct helper *helper = w->place.helper;
    const char *pointee =
        helper ? helper->parameters[below(w, helper->parameter_count)]->pointee : NULL;
    return pointee ? pointee : "@A";
}

static void write_result(struct writer *w, const struct result *result)
{
    if (result->value)
        expandf(w, "return %s;", result->value);
    else
        expand(w, "out[id] ^= sum; return;");
}

void write_return(struct writer *w)
{
    if (!w->place.helper) {
        expand(w, ONE_OF(w, "return;", "goto done;"));
        return;
    }
    expand(w, "{ uint sum = @E; ");
    write_result(w, w->place.helper->result);
    expand(w, " }");
}

static void write_call_to(struct writer *w, const struct helper *callee, char letter,
                          const char *depth)
{
    expand(w, "{ ");
    if (callee->result->value)
        expandf(w, "%sgot = ", callee->result->type);
    expandf(w, "%c%d(", letter, callee->number);
    for (int i = 0; i < callee->parameter_count; i++)
        expandf(w, "%s%s", i ? ", " : "", callee->parameters[i]->arguments[below(w, 3)]);
    if (callee->is_recursive)
        expandf(w, ", %s", depth);
    write_arguments(w, callee->arguments);
    expandf(w, "); %s }", callee->result->use);
}

bool write_call(struct writer *w)
{
    if (w->helper_count == 0)
        return false;
    /* The latest is the only one that nothing has had the chance to call. */
    struct helper *callee = &w->helpers[w->helper_count - 1];
    if (callee->is_called)
        callee = &w->helpers[below(w, w->helper_count)];
    if (callee->has_barriers && !w->place.all_arrive)
        return false;

    callee->is_called = true;
    if (!callee->has_barriers)
        expand(w, ONE_OF(w, "", "", "", "if @C ", "for (uint i = @V % 3; i > 0; i--) "));
    write_call_to(w, callee, 'f', ONE_OF(w, "@V & 3", "@V & 3", "n & 3", "x % 3", "2"));
    return true;
}

static void write_recursion(struct writer *w, const struct helper *helper, char letter)
{
    expand(w, ONE_OF(w, "if (depth > 0) ", "if (depth > 0) ", "if (depth > 0 && @C) ",
                     "for (int i = 0; i < depth; i++) "));
    write_call_to(w, helper, letter, "depth - 1");
    expand(w, "\n");
}

/* Everything between the declarations and the final sum. */
static void write_body(struct writer *w, const struct helper *helper, char recurs_through)
{
    w->place = (struct place){helper, helper->has_barriers, .may_return = !helper->has_barriers};
    if (w->helper_count > 0 && write_call(w))
        expand(w, "\n");
    if (helper->has_barriers)
        write_barriers(w);
    else if (one_in(w, 3))
        write_exit(w);
    do
        write_statement(w);
    while (w->statements > 0);
    if (helper->is_recursive) {
        write_recursion(w, helper, recurs_through);
        if (one_in(w, 4))
            write_recursion(w, helper, 'f');
    }
    for (int i = 0; i < helper->parameter_count; i++)
        if (helper->parameters[i]->pointee)
            expandf(w, "%s += a;\n", helper->parameters[i]->pointee);
}

static void write_signature(struct writer *w, const struct helper *helper, char letter)
{
    expandf(w, "%s%c%d(", helper->result->type, letter, helper->number);
    for (int i = 0; i < helper->parameter_count; i++)
        expandf(w, "%s%s%s", i ? ", " : "", helper->parameters[i]->type,
                helper->parameters[i]->name);
    if (helper->is_recursive)
        expand(w, ", int depth");
    write_parameters(w, helper->arguments);
    expand(w, ")");
}

/* The other half of a mutual recursion. */
static void write_relay(struct writer *w, const struct helper *helper)
{
    write_signature(w, helper, 'f');
    expand(w, ONE_OF(w, ";\n", ";\nNOINLINE "));
    write_signature(w, helper, 'g');
    expandf(w, " {\n%sf%d(a * 3 + 1", helper->result->value ? "return " : "", helper->number);
    for (int i = 1; i < helper->parameter_count; i++)
        expandf(w, ", %s", helper->parameters[i]->name);
    expand(w, ", depth");
    write_arguments(w, helper->arguments);
    expand(w, ");\n}\n");
}

static struct helper choose_helper(struct writer *w)
{
    struct helper helper = {.number = w->helper_count,
                            .result = &results[below(w, BT_COUNT(results))],
                            .parameters = {parameters},
                            .parameter_count = 1};
    unsigned choices = BT_COUNT(parameters) - !w->is_version_3, taken = 1;
    for (unsigned tries = below(w, MAX_PARAMETERS); tries > 0; tries--) {
        unsigned choice = below(w, choices);
        if (!(taken >> choice & 1))
            helper.parameters[helper.parameter_count++] = &parameters[choice];
        taken |= 1u << choice;
    }
    helper.is_recursive = has(w, RECURSION) && (helper.number == 0 || one_in(w, 4));
    bool follows_barriers = helper.number > 0 && w->helpers[helper.number - 1].has_barriers;
    helper.has_barriers =
        has(w, BARRIERS) && !helper.is_recursive && (follows_barriers || one_in(w, 2));
    return helper;
}

/* Writes the body aside, to learn what it names. The same random numbers will write it again. */
static unsigned variables_needed(struct writer trial, const struct helper *helper, unsigned given)
{
    struct bt_buffer text = {0};
    trial.text = &text;
    write_body(&trial, helper, 'f');
    write_result(&trial, helper->result);
    unsigned variables = variables_named(text.data, given);
    bt_buffer_free(&text);
    return variables;
}

void write_helper(struct writer *w, int statements)
{
    struct helper helper = choose_helper(w);
    bool is_mutual = helper.is_recursive && one_in(w, 3);
    unsigned given = 0;
    for (int i = 0; i < helper.parameter_count; i++)
        given |= variable_called(helper.parameters[i]->name);

    w->statements = statements;
    unsigned variables = variables_needed(*w, &helper, given);
    helper.arguments = kernel_arguments_among(variables);

    struct writer head = *w;
    if (is_mutual)
        write_relay(&head, &helper);
    expand(&head, helper.is_recursive ? ONE_OF(&head, "", "NOINLINE ")
                                      : ONE_OF(&head, "", "static inline ", "NOINLINE ",
                                               "NOINLINE ", "NOINLINE static "));
    write_signature(&head, &helper, 'f');
    expand(&head, " {\n");
    write_declarations(&head, variables & ~given & ~helper.arguments);

    write_body(w, &helper, is_mutual ? 'g' : 'f');
    write_sums(w, variables);
    write_result(w, helper.result);
    expand(w, "\n}\n\n");
    w->helpers[w->helper_count++] = helper;
}
