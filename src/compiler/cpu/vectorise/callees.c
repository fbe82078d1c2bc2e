/* Emits a call of a function's vector form, and receives its arguments at the other end. */
#include "compiler/cpu/vectorise/callees.h"

#include "compiler/ir/debug_options.h"

/* What a form knows of its arguments. A function that has many forms already gets one that knows
 * less and serves more calls, so that code grows only with the source. */
enum knowledge { ALL_SHAPES, UNIFORM_POINTERS, NOTHING };
static const unsigned max_forms[] = {
    [ALL_SHAPES] = 2, [UNIFORM_POINTERS] = 3, [NOTHING] = UINT32_MAX};

static bool has_guard(struct bt_shape shape)
{
    return shape.certainty != BT_PROVEN && shape.certainty != BT_VARYING;
}

static unsigned part_count_of(LLVMValueRef value, struct bt_shape shape)
{
    return shape.certainty == BT_PROVEN ? 0 : bt_part_count(LLVMTypeOf(value));
}

static LLVMTypeRef wide_result_type(const struct bt_widener *w, LLVMTypeRef type)
{
    unsigned count = bt_part_count(type);
    LLVMTypeRef *parts = BT_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        parts[i] = bt_wide_type(w, bt_part_type(type, i));
    if (count <= 1)
        return count ? parts[0] : LLVMVoidTypeInContext(LLVMGetTypeContext(type));
    return LLVMStructTypeInContext(LLVMGetTypeContext(type), parts, count, false);
}

static struct bt_list arguments_for(struct bt_widener *w, const struct bt_callee *form,
                                    LLVMValueRef call)
{
    struct bt_list args = {0};
    unsigned count = bt_operand_count(call);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        bt_list_add(&args, form->parameters[i].certainty == BT_VARYING
                               ? LLVMGetPoison(LLVMTypeOf(operand))
                               : bt_base_of(w, operand));
    }
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i), guard = bt_wide_of(w, operand)->guard;
        if (has_guard(form->parameters[i]))
            bt_list_add(&args, guard ? guard : LLVMConstAllOnes(bt_int_type(w->b, 1)));
        unsigned part_count = part_count_of(operand, form->parameters[i]);
        const LLVMValueRef *parts = part_count ? bt_parts_of(w, operand) : NULL;
        for (unsigned part = 0; part < part_count; part++)
            bt_list_add(&args, parts[part]);
    }
    if (form->takes_mask)
        bt_list_add(&args, bt_mask_or_all(w, w->mask));
    return args;
}

void bt_receive_arguments(struct bt_widener *w, const struct bt_callee *form, LLVMValueRef function)
{
    unsigned count = LLVMCountParams(function), next = count;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        struct bt_wide *wide = bt_wide_of(w, parameter);
        unsigned part_count = part_count_of(parameter, form->parameters[i]);
        wide->base = LLVMGetParam(form->wide, i);
        wide->guard = has_guard(form->parameters[i]) ? LLVMGetParam(form->wide, next++) : NULL;
        wide->parts = part_count ? BT_NEW(LLVMValueRef, part_count) : NULL;
        for (unsigned part = 0; part < part_count; part++)
            wide->parts[part] = LLVMGetParam(form->wide, next++);
    }
    w->mask = form->takes_mask ? LLVMGetParam(form->wide, next) : NULL;
}

static void declare(const struct bt_widener *w, struct bt_callee *form, const struct bt_list *args)
{
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, args->count);
    BT_FOR_EACH (LLVMValueRef, arg, *args)
        types[arg_index] = LLVMTypeOf(arg);
    LLVMTypeRef result = wide_result_type(w, bt_result_type(form->scalar));
    form->wide = LLVMAddFunction(LLVMGetGlobalParent(form->scalar), bt_name(form->scalar),
                                 LLVMFunctionType(result, types, args->count, false));
    bt_copy_function_attributes(form->scalar, form->wide);
    bt_remove_attribute(form->wide, LLVMAttributeFunctionIndex, "speculatable");
}

static struct bt_callee describe(const struct bt_widener *w, LLVMValueRef call,
                                 enum knowledge knowledge)
{
    unsigned count = bt_operand_count(call);
    struct bt_callee form = {.scalar = LLVMGetCalledValue(call),
                             .parameters = BT_NEW(struct bt_shape, count),
                             .takes_mask = w->mask || knowledge != ALL_SHAPES};
    unsigned fixed = bt_is_subroutine(form.scalar) ? w->callees->fixed_parameters : 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        bool is_shared_pointer = bt_is_kind(LLVMTypeOf(operand), LLVMPointerTypeKind) &&
                                 bt_is_uniform(w->shapes, operand);
        bool is_known = i < fixed || knowledge == ALL_SHAPES ||
                        (knowledge == UNIFORM_POINTERS && is_shared_pointer);
        form.parameters[i] = is_known ? bt_shape_of(w->shapes, operand) : BT_VARYING_SHAPE;
    }
    return form;
}

static struct bt_callee *find(const struct bt_list *forms, const struct bt_callee *wanted)
{
    BT_FOR_EACH (struct bt_callee *, form, *forms) {
        bool is_same = form->takes_mask == wanted->takes_mask;
        for (unsigned i = 0; i < LLVMCountParams(form->scalar); i++)
            is_same &= form->parameters[i].certainty == wanted->parameters[i].certainty &&
                       form->parameters[i].stride == wanted->parameters[i].stride;
        if (is_same)
            return form;
    }
    return NULL;
}

static struct bt_callee *choose_form(struct bt_widener *w, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    struct bt_list *forms = bt_map_get(&w->callees->of_function, callee);
    if (!forms)
        bt_map_set(&w->callees->of_function, callee, forms = BT_NEW(struct bt_list, 1));

    bool specialises = bt_is_subroutine(callee) && !bt_is_skipped("specialise-callees");
    for (enum knowledge knowledge = specialises ? ALL_SHAPES : NOTHING;; knowledge++) {
        struct bt_callee wanted = describe(w, call, knowledge), *form = find(forms, &wanted);
        if (!form && forms->count < max_forms[knowledge]) {
            form = BT_NEW(struct bt_callee, 1);
            *form = wanted;
            bt_list_add(forms, form);
            bt_list_add(&w->callees->all, form);
        }
        if (form)
            return form;
    }
}

void bt_call_vector_form(struct bt_widener *w, LLVMValueRef call, LLVMValueRef *parts)
{
    struct bt_callee *form = choose_form(w, call);
    struct bt_list args = arguments_for(w, form, call);
    if (!form->wide)
        declare(w, form, &args);
    LLVMValueRef result = bt_call(w->b, form->wide, (LLVMValueRef *)args.items, args.count);
    unsigned count = bt_part_count(LLVMTypeOf(call));
    for (unsigned i = 0; i < count; i++)
        parts[i] = count == 1 ? result : LLVMBuildExtractValue(w->b, result, i, "");
}
