#include "compiler/cpu/prepare/private_layout.h"

#include "compiler/ir/debug_options.h"
#include "compiler/lower/kernel.h"

struct layouts {
    struct bt_list variables;
    struct bt_map of_argument; /* the variable that a use by a call points into */
};

static void add_variable(struct layouts *layouts, LLVMValueRef start, bool may_interleave)
{
    struct bt_private_variable *variable = BT_NEW(struct bt_private_variable, 1);
    variable->start = start;
    if (may_interleave && bt_find_accesses(start, &variable->array))
        variable->unit = variable->array.widest;
    BT_FOR_EACH (LLVMUseRef, use, variable->array.arguments)
        bt_map_set(&layouts->of_argument, use, variable);
    bt_list_add(&layouts->variables, variable);
}

static void add_variables_of(struct layouts *layouts, LLVMValueRef function, bool may_interleave)
{
    BT_FOR_CODE (inst, function)
        if (bt_is_fixed_alloca(inst))
            add_variable(layouts, inst, may_interleave);
    for (unsigned i = BT_PARAM_ARGS; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (bt_is_subroutine(function) && bt_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind))
            add_variable(layouts, parameter,
                         may_interleave && !bt_is_skipped("interleave-across-calls"));
    }
}

/* A variable's unit only ever grows, or becomes 0 and stays so. Returns whether one changed. */
static bool agree(struct bt_private_variable *a, struct bt_private_variable *c)
{
    bool differ = a->unit != c->unit;
    a->unit = c->unit = a->unit && c->unit ? BT_MAX(a->unit, c->unit) : 0;
    return differ;
}

/* A callee counts its units from the address that it is given, so that must be the start of one. */
static bool agree_with_callers(LLVMBuilderRef b, const struct layouts *layouts,
                               struct bt_private_variable *parameter)
{
    bool changed = false;
    struct bt_list calls = bt_calls_of(LLVMGetParamParent(parameter->start));
    unsigned index = bt_index_of_parameter(parameter->start);
    BT_FOR_EACH (LLVMValueRef, call, calls) {
        struct bt_private_variable *given =
            bt_map_get(&layouts->of_argument, LLVMGetOperandUse(call, index));
        if (given)
            changed |= agree(parameter, given);
        if (!parameter->unit ||
            (given &&
             bt_known_divisor(bt_offset_into(b, &given->array, LLVMGetOperand(call, index)),
                              call) >= parameter->unit))
            continue;
        parameter->unit = 0;
        changed = true;
    }
    return changed;
}

struct bt_list bt_choose_private_layouts(LLVMBuilderRef b, struct bt_list functions,
                                         bool may_interleave)
{
    struct layouts layouts = {0};
    BT_FOR_EACH (LLVMValueRef, function, functions)
        add_variables_of(&layouts, function, may_interleave);
    for (bool changed = may_interleave; changed;) {
        changed = false;
        BT_FOR_EACH (struct bt_private_variable *, variable, layouts.variables)
            if (LLVMIsAArgument(variable->start))
                changed |= agree_with_callers(b, &layouts, variable);
    }
    return layouts.variables;
}
