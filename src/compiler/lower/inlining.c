/* Decides which functions are inlined, and makes subroutines of the others.
 *
 * Inlining is best for speed, and a barrier needs it. But copies multiply from one layer of calls
 * to the next. So a function stays if it recurses or is marked noinline; and then, while the copies
 * add up to too much, the one whose copies weigh most.
 *
 * Requires: bt_retarget().
 */
#include "compiler/analysis/call_order.h"
#include "compiler/builtins/library.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/subroutines.h"

#include <string.h>

/* Sizes are in instructions. */
enum {
    MAX_COPIED_SIZE = 12000, /* of all copies but the first of each function */
    CALL_SIZE = 10,
    LARGE_FUNCTION = 300,   /* beside which the time of a call does not show */
    MAX_BUILTIN_SIZE = 150, /* that is left of one, once its formats and options are known */
    MAX_UNROLLED_SIZE = 2500,
};

/* A hundred copies of sin() take seconds to compile, and overflow the instruction cache. */
enum { MAX_BUILTIN_CALLS = 32, SHORT_BUILTIN = 40 };

struct function {
    LLVMValueRef code;
    struct bt_list callees; /* once for each call */
    bool is_builtin, is_recursive;
    bool has_barrier, asks_for_ids, synchronises; /* itself, or through its callees */
    bool is_kept;

    double own_size, size; /* without and with what is inlined into it */
    double copies;
};

struct program {
    struct bt_list functions; /* callees first */
    struct bt_map function_of_code;
    bool uses_sub_groups;
};

static void add_function(LLVMValueRef code, bool is_recursive, void *state)
{
    struct program *program = state;
    struct function *function = BT_NEW(struct function, 1);
    function->code = code;
    function->is_recursive = function->is_kept = is_recursive;
    function->is_builtin = bt_library_defines(bt_name(code));
    program->uses_sub_groups |= function->is_builtin && strstr(bt_name(code), "sub_group");
    bt_list_add(&program->functions, function);
    bt_map_set(&program->function_of_code, code, function);
}

static void scan(const struct program *program, struct function *function)
{
    BT_FOR_CODE (inst, function->code) {
        struct function *callee =
            LLVMIsACallInst(inst) ? bt_map_get(&program->function_of_code, LLVMGetCalledValue(inst))
                                  : NULL;
        if (callee)
            bt_list_add(&function->callees, callee);
        function->has_barrier |= bt_calls(inst, BT_BARRIER);
        function->asks_for_ids |= bt_calls(inst, "__bt_item");
        function->synchronises |= bt_synchronises(inst);
    }
}

/* Returns whether that changed anything. */
static bool inherit(struct function *caller, struct function *callee)
{
    bool changes =
        callee->has_barrier > caller->has_barrier || callee->asks_for_ids > caller->asks_for_ids ||
        callee->synchronises > caller->synchronises || caller->is_builtin > callee->is_builtin;
    caller->has_barrier |= callee->has_barrier;
    caller->asks_for_ids |= callee->asks_for_ids;
    caller->synchronises |= callee->synchronises;
    callee->is_builtin |= caller->is_builtin;
    return changes;
}

static struct program survey(const struct bt_kernel *k)
{
    struct program program = {0};
    bt_visit_callees_first(k->item, add_function, &program);
    BT_FOR_EACH (struct function *, function, program.functions)
        scan(&program, function);
    for (bool changed = true; changed;) {
        changed = false;
        BT_FOR_EACH (struct function *, function, program.functions)
            BT_FOR_EACH (struct function *, callee, function->callees)
                changed |= inherit(function, callee);
    }
    return program;
}

/* ---- What may stay, and what asks to ---- */

/* A sub-group can give way to another only from the item function. */
static bool may_keep(const struct program *program, const struct function *function)
{
    return !function->is_builtin && !function->has_barrier &&
           !(program->uses_sub_groups && function->synchronises);
}

static bool is_marked_noinline(const struct function *function)
{
    return bt_has_attribute(function->code, LLVMAttributeFunctionIndex, "noinline");
}

static bool is_pure_function_of_numbers(const struct function *function)
{
    LLVMValueRef code = function->code;
    LLVMAttributeRef effects =
        LLVMGetEnumAttributeAtIndex(code, LLVMAttributeFunctionIndex, bt_attribute_kind("memory"));
    bool is_pure = effects && LLVMGetEnumAttributeValue(effects) == 0 && !function->asks_for_ids;
    for (unsigned i = 0; i <= LLVMCountParams(code) && is_pure; i++) {
        LLVMTypeRef type = i ? LLVMTypeOf(LLVMGetParam(code, i - 1)) : bt_result_type(code);
        is_pure = bt_is_kind(type, LLVMIntegerTypeKind) || bt_is_real(type);
    }
    BT_FOR_CODE (inst, code)
        is_pure &= !LLVMIsAAllocaInst(inst);
    return is_pure;
}

/* A built-in for halves is a few instructions around that for floats, which its calls count for. */
static unsigned count_calls(LLVMValueRef code)
{
    unsigned calls = 0;
    BT_FOR_USES (use, code) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        LLVMValueRef caller = call ? bt_function_of(call) : NULL;
        bool is_wrapper = caller && bt_is_kind(bt_result_type(caller), LLVMHalfTypeKind) &&
                          bt_library_defines(bt_name(caller));
        calls += is_wrapper ? count_calls(caller) : 1;
    }
    return calls;
}

static bool keeps_builtin(const struct function *function)
{
    bool is_costly = count_calls(function->code) > MAX_BUILTIN_CALLS &&
                     bt_library_defines(bt_name(function->code)) &&
                     bt_instruction_count(function->code) > SHORT_BUILTIN &&
                     !bt_is_skipped("outline-builtins");
    return (is_costly || is_marked_noinline(function)) && is_pure_function_of_numbers(function);
}

/* Clang gives a kernel's attributes both to its entry and to the function that holds its body. */
static bool is_body_of_kernel(const struct bt_kernel *k, const struct function *function)
{
    struct bt_span name = bt_source_name(function->code);
    return name.size == strlen(k->name) && memcmp(name.data, k->name, name.size) == 0;
}

/* ---- Sizes ---- */

static void count_copies(const struct program *program)
{
    BT_FOR_EACH (struct function *, function, program->functions)
        function->copies = function->is_kept || function_index + 1 == program->functions.count;
    for (unsigned i = program->functions.count; i-- > 0;) {
        const struct function *caller = program->functions.items[i];
        BT_FOR_EACH (struct function *, callee, caller->callees)
            callee->copies += callee->is_kept ? 0 : caller->copies;
    }
}

static void add_if_unrolled(const struct bt_loop_facts *loop, void *size)
{
    if (loop->trip_count && loop->max_work <= MAX_UNROLLED_SIZE)
        *(double *)size += (double)loop->max_work;
}

static void measure(const struct bt_kernel *k, struct function *function)
{
    if (function->is_builtin) {
        function->own_size = BT_MIN(bt_instruction_count(function->code), MAX_BUILTIN_SIZE);
        return;
    }
    if (function->copies > 1) {
        bt_run_function_passes(k->machine, function->code, "sroa");
        bt_visit_loops(function->code, add_if_unrolled, &function->own_size);
    }
    function->own_size += bt_instruction_count(function->code);
}

/* Returns the size of all copies but the first of each of the program's own functions. */
static double add_up_sizes(const struct program *program)
{
    double copied = 0;
    count_copies(program);
    BT_FOR_EACH (struct function *, function, program->functions) {
        double own = function->own_size, inlined = 0;
        BT_FOR_EACH (struct function *, callee, function->callees) {
            if (callee->is_kept)
                own += CALL_SIZE;
            else if (callee->is_builtin)
                own += callee->own_size;
            else
                inlined += callee->size;
        }
        function->size = own + inlined;
        copied += function->is_builtin ? 0 : (function->copies - 1) * own;
    }
    return copied;
}

static struct function *heaviest(const struct program *program, double min_size)
{
    struct function *best = NULL;
    double best_saving = 0;
    BT_FOR_EACH (struct function *, function, program->functions) {
        double saving = (function->copies - 1) * function->size - function->copies * CALL_SIZE;
        if (saving > best_saving && function->size >= min_size && may_keep(program, function)) {
            best = function;
            best_saving = saving;
        }
    }
    return best;
}

static void limit_copies(const struct bt_kernel *k, const struct program *program)
{
    count_copies(program);
    BT_FOR_EACH (struct function *, function, program->functions)
        measure(k, function);
    while (add_up_sizes(program) > MAX_COPIED_SIZE) {
        struct function *function = heaviest(program, LARGE_FUNCTION);
        if (!function && !(function = heaviest(program, 0)))
            return;
        function->is_kept = true;
    }
}

/* ---- Acting on it ---- */

static void mark_for_inlining(LLVMValueRef code)
{
    bt_remove_attribute(code, LLVMAttributeFunctionIndex, "noinline");
    bt_add_attribute(code, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    BT_FOR_USES (use, code)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            bt_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noinline");
}

void bt_plan_inlining(struct bt_kernel *k)
{
    struct program program = survey(k);
    BT_FOR_EACH (struct function *, function, program.functions)
        function->is_kept |= function->is_builtin
                                 ? keeps_builtin(function)
                                 : is_marked_noinline(function) && may_keep(&program, function) &&
                                       !is_body_of_kernel(k, function);
    if (!bt_is_skipped("limit-inlining"))
        limit_copies(k, &program);

    BT_FOR_EACH (struct function *, function, program.functions) {
        if (function->is_kept && function->is_builtin) {
            bt_remove_attribute(function->code, LLVMAttributeFunctionIndex, "alwaysinline");
            bt_add_attribute(function->code, LLVMAttributeFunctionIndex, "noinline", 0);
            continue;
        }
        if (function->is_kept)
            bt_make_subroutine(k, function->code, function->is_recursive, function->synchronises);
        if (function->code != k->item)
            mark_for_inlining(function->code);
    }
}

void bt_inline(struct bt_kernel *k)
{
    /* Each function is tidied before its callers get copies of it. */
    static const char tidily[] =
        "function(lower-expect),cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg))";
    static const char plainly[] = "function(sroa,early-cse),always-inline,function(sroa)";
    bt_run_passes(k->machine, k->module, k->is_unoptimised ? plainly : tidily);
}
