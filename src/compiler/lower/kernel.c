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

static void write_remarks(const struct bt_kernel *k, struct bt_buffer *text)
{
    bt_buffer_printf(text, "kernel %s:\n", k->name);
    BT_FOR_EACH (struct remark *, remark, *k->remarks) {
        bt_buffer_printf(text, "  %s", remark->text);
        if (remark->count > 1)
            bt_buffer_printf(text, " (%u places)", remark->count);
        bt_buffer_printf(text, "\n");
    }
}

struct bt_kernel bt_kernel_begin(LLVMModuleRef program, const struct bt_generate_job *job,
                                 const struct bt_machine *machine, struct bt_buffer *log)
{
    return (struct bt_kernel){.name = job->kernel,
                              .module = program,
                              .b = LLVMCreateBuilderInContext(LLVMGetModuleContext(program)),
                              .machine = machine,
                              .variant = job->variant,
                              .remarks = job->remarks ? BT_NEW(struct bt_list, 1) : NULL,
                              .log = log};
}

void bt_kernel_end(struct bt_kernel *k, struct bt_buffer *remarks)
{
    if (remarks)
        write_remarks(k, remarks);
    LLVMDisposeBuilder(k->b);
    bt_arena_free_all();
}

LLVMValueRef bt_begin_function(const struct bt_kernel *k, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(k->module, "", type);
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    bt_configure_function(k->machine, function);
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
