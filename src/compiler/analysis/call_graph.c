#include "compiler/analysis/call_graph.h"

#include "compiler/builtins/library.h"
#include "compiler/ir/ir.h"

#include <string.h>

/* A function with a barrier is always inlined, and each copy of the barrier starts a region. */
enum { MAX_BARRIER_COPIES = 16384 };

/* A function or a global variable. */
struct symbol {
    LLVMValueRef value;
    struct bt_list uses;  /* the symbols that its body or initialiser names */
    uint64_t frame_bytes; /* a function's own private variables */
    uint64_t stack_bytes; /* with those of its deepest chain of calls */
    uint64_t barriers;    /* once all that it calls is inlined */
    unsigned traits;      /* that its own instructions give a kernel */
    unsigned survey;      /* the last one that reached it */
    bool on_path, recurses;
};

struct bt_call_graph {
    LLVMTargetDataRef layout;
    struct bt_map symbols;

    unsigned survey;
    struct bt_kernel_info *info;
    struct bt_buffer *log;
};

static struct symbol *find(struct bt_call_graph *graph, LLVMValueRef value)
{
    struct symbol *symbol = bt_map_get(&graph->symbols, value);
    if (!symbol) {
        symbol = BT_NEW(struct symbol, 1);
        symbol->value = value;
        bt_map_set(&graph->symbols, value, symbol);
    }
    return symbol;
}

static void note_uses(struct bt_call_graph *graph, struct symbol *user, LLVMValueRef value)
{
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (LLVMIsAFunction(operand) || LLVMIsAGlobalVariable(operand))
            bt_list_add(&user->uses, find(graph, operand));
        else if (LLVMIsAConstant(operand))
            note_uses(graph, user, operand);
    }
}

/* Sizes come from the source, and may be absurd. */
static uint64_t add_sizes(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static bool is_assembly(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

/* Before optimisation, a pointer that is only passed on is loaded straight from a variable. */
static bool finds_pointer(LLVMValueRef instruction)
{
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMPointerTypeKind)
        return false;
    if (!LLVMIsALoadInst(instruction))
        return LLVMIsAIntToPtrInst(instruction) || is_assembly(instruction);
    LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0));
    return !variable || LLVMGetAllocatedType(variable) != LLVMTypeOf(instruction);
}

static bool communicates(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction);
    return LLVMIsAtomic(instruction) || is_assembly(instruction);
}

static bool jumps_back(LLVMValueRef function)
{
    struct bt_map passed = {0};
    BT_FOR_BLOCKS (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        bt_map_add(&passed, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            if (bt_map_get(&passed, LLVMGetSuccessor(terminator, i)))
                return true;
    }
    return false;
}

static void scan_function(struct bt_call_graph *graph, struct symbol *function)
{
    if (jumps_back(function->value))
        function->traits |= BT_KERNEL_LOOPS;
    BT_FOR_CODE (inst, function->value) {
        note_uses(graph, function, inst);
        if (finds_pointer(inst))
            function->traits |= BT_KERNEL_FINDS_POINTERS;
        if (communicates(inst))
            function->traits |= BT_KERNEL_COMMUNICATES;
        if (LLVMIsAAllocaInst(inst)) {
            uint64_t size = LLVMABISizeOfType(graph->layout, LLVMGetAllocatedType(inst));
            function->frame_bytes = add_sizes(function->frame_bytes, size);
        }
    }
}

struct bt_call_graph *bt_call_graph_new(LLVMModuleRef program)
{
    struct bt_call_graph *graph = BT_NEW(struct bt_call_graph, 1);
    graph->layout = LLVMGetModuleDataLayout(program);
    BT_FOR_FUNCTIONS (function, program)
        if (!LLVMIsDeclaration(function))
            scan_function(graph, find(graph, function));
    BT_FOR_GLOBALS (variable, program)
        note_uses(graph, find(graph, variable), variable);
    return graph;
}

static bool refuse(struct bt_call_graph *graph, const struct symbol *symbol, const char *reason)
{
    struct bt_span name = bt_source_name(symbol->value);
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

static bool is_barrier(struct bt_span name)
{
    static const char *const starts[] = {"barrier", "work_group_", "wait_group_events"};
    for (size_t i = 0; i < BT_COUNT(starts); i++)
        if (strncmp(name.data, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool visit_declaration(struct bt_call_graph *graph, struct symbol *symbol)
{
    const char *name = bt_name(symbol->value);
    if (!LLVMIsAFunction(symbol->value) || !is_provided(symbol->value, name))
        return refuse(graph, symbol, "is used but never defined");

    symbol->barriers = is_barrier(bt_source_name(symbol->value));
    graph->info->traits |= traits_of_builtin(bt_source_name(symbol->value));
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
    if (symbol->survey == graph->survey) {
        symbol->recurses |= symbol->on_path && LLVMIsAFunction(symbol->value);
        return true;
    }

    symbol->survey = graph->survey;
    symbol->stack_bytes = symbol->frame_bytes;
    symbol->barriers = 0;
    if (LLVMIsDeclaration(symbol->value))
        return visit_declaration(graph, symbol);
    graph->info->traits |= symbol->traits;
    if (bt_space_of(symbol->value) == BT_LOCAL)
        visit_local_variable(graph, symbol->value);

    bool sound = true;
    symbol->on_path = true;
    BT_FOR_EACH (struct symbol *, used, symbol->uses) {
        sound = sound && visit(graph, used);
        uint64_t bytes = add_sizes(symbol->frame_bytes, used->stack_bytes);
        symbol->stack_bytes =
            used->on_path ? symbol->stack_bytes : BT_MAX(symbol->stack_bytes, bytes);
        symbol->barriers = add_sizes(symbol->barriers, used->barriers);
    }
    symbol->on_path = false;
    graph->info->traits |= symbol->recurses ? BT_KERNEL_LOOPS : 0;
    if (sound && symbol->recurses && symbol->barriers)
        return refuse(graph, symbol,
                      "is recursive, so it cannot hold a barrier or a work-group function");
    if (sound && symbol->barriers > MAX_BARRIER_COPIES)
        return refuse(graph, symbol, "reaches a barrier by more than 16,384 chains of calls");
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
