#include "compiler/driver/call_graph.h"

#include "compiler/library.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

enum { LOCAL_ADDRESS_SPACE = 3 };

/* A function or a global variable. */
struct symbol {
    LLVMValueRef value;
    struct bt_buffer uses; /* pointers to the symbols that its body or initialiser names */
    uint64_t frame_bytes;  /* a function's own private variables */
    uint64_t stack_bytes;  /* with those of its deepest chain of calls */
    unsigned traits;       /* that its own instructions give a kernel */
    bool has_assembly;
    unsigned survey; /* the last one that reached it */
    bool on_path;
};

struct bt_call_graph {
    LLVMTargetDataRef layout;
    struct symbol *symbols; /* sorted by value */
    size_t symbol_count;

    unsigned survey;
    struct bt_kernel_info *info;
    struct bt_buffer *log;
};

static int compare_symbols(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const struct symbol *)a)->value;
    uintptr_t right = (uintptr_t)((const struct symbol *)b)->value;
    return (left > right) - (left < right);
}

static struct symbol *find(const struct bt_call_graph *graph, LLVMValueRef value)
{
    return bsearch(&(struct symbol){.value = value}, graph->symbols, graph->symbol_count,
                   sizeof(struct symbol), compare_symbols);
}

static void note_uses(struct bt_call_graph *graph, struct symbol *user, LLVMValueRef value)
{
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (LLVMIsAFunction(operand) || LLVMIsAGlobalVariable(operand))
            bt_buffer_append(&user->uses, &(struct symbol *){find(graph, operand)}, sizeof user);
        else if (LLVMIsAConstant(operand))
            note_uses(graph, user, operand);
        else if (LLVMIsAInlineAsm(operand))
            user->has_assembly |= !!*LLVMGetInlineAsmAsmString(operand, &(size_t){0});
    }
}

/* Sizes come from the source, and may be absurd. */
static uint64_t add_sizes(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Before optimisation, a pointer that is only passed on is loaded straight from a variable. */
static bool finds_pointer(LLVMValueRef instruction)
{
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMPointerTypeKind)
        return false;
    return LLVMIsAIntToPtrInst(instruction) ||
           (LLVMIsALoadInst(instruction) && !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)));
}

static bool communicates(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction);
    return LLVMIsAtomic(instruction);
}

static void scan_function(struct bt_call_graph *graph, struct symbol *function)
{
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function->value);
    for (; block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i)) {
            note_uses(graph, function, i);
            function->traits |= (finds_pointer(i) ? BT_KERNEL_FINDS_POINTERS : 0) |
                                (communicates(i) ? BT_KERNEL_COMMUNICATES : 0);
            if (LLVMIsAAllocaInst(i))
                function->frame_bytes =
                    add_sizes(function->frame_bytes,
                              LLVMABISizeOfType(graph->layout, LLVMGetAllocatedType(i)));
        }
}

struct bt_call_graph *bt_call_graph_new(LLVMModuleRef program)
{
    struct bt_buffer symbols = {0};
    for (LLVMValueRef f = LLVMGetFirstFunction(program); f; f = LLVMGetNextFunction(f))
        bt_buffer_append(&symbols, &(struct symbol){.value = f}, sizeof(struct symbol));
    for (LLVMValueRef g = LLVMGetFirstGlobal(program); g; g = LLVMGetNextGlobal(g))
        bt_buffer_append(&symbols, &(struct symbol){.value = g}, sizeof(struct symbol));

    struct bt_call_graph *graph = malloc(sizeof *graph);
    if (!graph || symbols.failed)
        abort();
    *graph = (struct bt_call_graph){.layout = LLVMGetModuleDataLayout(program),
                                    .symbols = (struct symbol *)symbols.data,
                                    .symbol_count = symbols.size / sizeof(struct symbol)};
    if (graph->symbols)
        qsort(graph->symbols, graph->symbol_count, sizeof(struct symbol), compare_symbols);

    for (size_t i = 0; i < graph->symbol_count; i++) {
        struct symbol *symbol = &graph->symbols[i];
        if (LLVMIsAFunction(symbol->value))
            scan_function(graph, symbol);
        else
            note_uses(graph, symbol, symbol->value);
    }
    return graph;
}

void bt_call_graph_free(struct bt_call_graph *graph)
{
    for (size_t i = 0; i < graph->symbol_count; i++)
        bt_buffer_free(&graph->symbols[i].uses);
    free(graph->symbols);
    free(graph);
}

/* The name as the source spells it: "dot" for _Z3dotDv4_fS_. */
static struct bt_span source_name(LLVMValueRef value)
{
    static const char kernel_body[] = "__clang_ocl_kern_imp_";
    struct bt_span name;
    name.data = LLVMGetValueName2(value, &name.size);
    if (strncmp(name.data, kernel_body, strlen(kernel_body)) == 0)
        return (struct bt_span){name.data + strlen(kernel_body), name.size - strlen(kernel_body)};
    if (strncmp(name.data, "_Z", 2) != 0)
        return name;

    char *start;
    size_t size = strtoul(name.data + 2, &start, 10);
    return size && size <= strlen(start) ? (struct bt_span){start, size} : name;
}

static bool refuse(struct bt_call_graph *graph, const struct symbol *symbol, const char *reason)
{
    struct bt_span name = source_name(symbol->value);
    bt_buffer_printf(graph->log, "error: in kernel '%s': '%.*s' %s\n", graph->info->name,
                     (int)name.size, name.data, reason);
    return false;
}

/* Those that code generation replaces are no part of the library. */
static bool is_provided(LLVMValueRef function, const char *name)
{
    static const char *const lowered[] = {"printf", "__translate_sampler_initializer",
                                          "__to_global", "__to_local", "__to_private"};
    for (size_t i = 0; i < BT_COUNT(lowered); i++)
        if (strcmp(name, lowered[i]) == 0)
            return true;
    return LLVMGetIntrinsicID(function) != 0 || bt_library_defines(name);
}

/* Every built-in that gives a kernel one of these traits has a telling word in its name. */
static unsigned traits_of_builtin(struct bt_span name)
{
    static const struct {
        const char *word;
        unsigned trait;
    } words[] = {
        {"local", BT_KERNEL_SEES_GROUP},   {"group", BT_KERNEL_SEES_GROUP},
        {"barrier", BT_KERNEL_SEES_GROUP}, {"atom", BT_KERNEL_COMMUNICATES},
        {"fence", BT_KERNEL_COMMUNICATES}, {"printf", BT_KERNEL_COMMUNICATES},
    };
    unsigned traits = 0;
    for (size_t i = 0; i < BT_COUNT(words); i++)
        if (memmem(name.data, name.size, words[i].word, strlen(words[i].word)))
            traits |= words[i].trait;
    return traits;
}

static bool visit_declaration(struct bt_call_graph *graph, const struct symbol *symbol)
{
    const char *name = LLVMGetValueName2(symbol->value, &(size_t){0});
    if (!LLVMIsAFunction(symbol->value) || !is_provided(symbol->value, name))
        return refuse(graph, symbol, "is used but never defined");

    graph->info->traits |= traits_of_builtin(source_name(symbol->value));
    return true;
}

static void visit_local_variable(struct bt_call_graph *graph, LLVMValueRef variable)
{
    struct bt_kernel_info *info = graph->info;
    uint64_t size = LLVMABISizeOfType(graph->layout, LLVMGlobalGetValueType(variable));
    info->local_bytes = add_sizes(info->local_bytes, size);
    info->traits |= BT_KERNEL_SEES_GROUP | BT_KERNEL_SHARES_MEMORY;
}

static bool visit(struct bt_call_graph *graph, struct symbol *symbol)
{
    if (symbol->survey == graph->survey)
        return !symbol->on_path || !LLVMIsAFunction(symbol->value) ||
               refuse(graph, symbol, "calls itself, and OpenCL C does not allow recursion");

    symbol->survey = graph->survey;
    symbol->stack_bytes = symbol->frame_bytes;
    if (LLVMIsDeclaration(symbol->value))
        return visit_declaration(graph, symbol);
    if (symbol->has_assembly)
        return refuse(graph, symbol, "has inline assembly, which is not supported");
    graph->info->traits |= symbol->traits;
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(symbol->value)) == LOCAL_ADDRESS_SPACE)
        visit_local_variable(graph, symbol->value);

    struct symbol **uses = (struct symbol **)symbol->uses.data;
    bool sound = true;
    symbol->on_path = true;
    for (size_t i = 0; sound && i < symbol->uses.size / sizeof *uses; i++) {
        sound = visit(graph, uses[i]);
        uint64_t bytes = add_sizes(symbol->frame_bytes, uses[i]->stack_bytes);
        symbol->stack_bytes = BT_MAX(symbol->stack_bytes, bytes);
    }
    symbol->on_path = false;
    return sound;
}

bool bt_survey_kernel(struct bt_call_graph *graph, LLVMValueRef kernel, struct bt_kernel_info *info,
                      struct bt_buffer *log)
{
    graph->survey++;
    graph->info = info;
    graph->log = log;

    struct symbol *symbol = find(graph, kernel);
    info->local_bytes = 0;
    bool sound = visit(graph, symbol);
    info->private_bytes = symbol->stack_bytes;
    return sound;
}
