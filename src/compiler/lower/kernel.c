#include "compiler/lower/kernel.h"

#include <stdio.h>
#include <string.h>

struct remark {
    unsigned count;
    char text[200];
};

void bt_remark(const struct bt_kernel *k, const char *format, ...)
{
    if (!k->remarks)
        return;
    struct remark *remark = BT_NEW(struct remark, 1), *same = remark;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark->text, sizeof remark->text, format, arguments);
    va_end(arguments);
    BT_FOR_EACH (struct remark *, earlier, *k->remarks)
        same = strcmp(earlier->text, remark->text) == 0 ? earlier : same;
    if (same->count++ == 0)
        bt_list_add(k->remarks, remark);
}

void bt_write_remarks(const struct bt_kernel *k, struct bt_buffer *text)
{
    bt_buffer_printf(text, "kernel %s:\n", k->name);
    BT_FOR_EACH (struct remark *, remark, *k->remarks) {
        bt_buffer_printf(text, "  %s", remark->text);
        if (remark->count > 1)
            bt_buffer_printf(text, " (%u places)", remark->count);
        bt_buffer_printf(text, "\n");
    }
}

LLVMValueRef bt_begin_function(const struct bt_kernel *k, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(k->module, "", type);
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    bt_configure_function(k->target, function);
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    LLVMSetCurrentDebugLocation2(k->b, NULL);
    LLVMPositionBuilderAtEnd(
        k->b, LLVMAppendBasicBlockInContext(LLVMGetBuilderContext(k->b), function, ""));
    return function;
}

/* The suffix keeps it apart from the C library's functions. LLVM numbers any namesakes. */
void bt_name_function(LLVMValueRef function, struct bt_span name)
{
    size_t room = name.size + sizeof ".cl";
    char *full = BT_NEW(char, room);
    LLVMSetValueName2(function, full, snprintf(full, room, "%.*s.cl", (int)name.size, name.data));
}

void bt_name_after_kernel(const struct bt_kernel *k, LLVMValueRef function)
{
    bt_name_function(function, (struct bt_span){k->name, strlen(k->name)});
}

LLVMTypeRef bt_passed_type(const struct bt_kernel *k, LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMTargetExtTypeKind) ? bt_pointer_type(k->b, BT_CONSTANT) : type;
}

LLVMValueRef bt_cast_opaque(const struct bt_kernel *k, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    LLVMTypeRef signature = LLVMFunctionType(type, BT_TYPES(LLVMTypeOf(value)), false);
    return bt_call(k->b, LLVMAddFunction(k->module, "bt.opaque", signature), BT_VALUES(value));
}

struct bt_shapes *bt_item_shapes(const struct bt_kernel *k, LLVMValueRef function,
                                 bool across_group)
{
    static const unsigned by_lane[] = {BT_ITEM_LINEAR_ID, BT_ITEM_LANE};
    static const unsigned by_vector[] = {BT_ITEM_LINEAR_ID, BT_ITEM_LANE, BT_ITEM_LIVE_LANES,
                                         BT_PARAM_PRIVATE, BT_PARAM_SAVED};
    const struct bt_shape counting = {BT_PROVEN, 1};
    struct bt_shape *parameters = BT_NEW(struct bt_shape, LLVMCountParams(function));

    /* In a linear vector the ids are worked out from the linear one, and these are the group's. */
    for (unsigned d = 0; d < 3 && !k->is_linear; d++)
        if (across_group ? k->local_size[d] != 1 : d == k->axis && k->lanes > 1)
            parameters[BT_ITEM_LOCAL_ID + d] = parameters[BT_ITEM_GLOBAL_ID + d] =
                across_group ? BT_VARYING_SHAPE : counting;
    for (size_t i = 0; i < BT_COUNT(by_lane) && k->lanes > 1; i++)
        parameters[by_lane[i]] = counting;
    for (size_t i = 0; i < BT_COUNT(by_vector) && across_group; i++)
        parameters[by_vector[i]] = BT_VARYING_SHAPE;
    for (unsigned i = BT_PARAM_ARGS; i < LLVMCountParams(function); i++)
        parameters[i] = bt_is_subroutine(function) ? BT_VARYING_SHAPE : BT_UNIFORM_SHAPE;

    struct bt_shape_options options = {k->lanes, parameters, k->has_small_buffers, across_group,
                                       k->is_aos};
    return bt_analyse_shapes(function, &options);
}
