#include "compiler/lower/kernel.h"

#include <stdio.h>
#include <string.h>

struct remark {
    unsigned count;
    char text[200];
};

/* Returns the length of what it wrote. */
static int name_line(LLVMValueRef inst, char *text, size_t size)
{
    unsigned line = inst ? LLVMGetDebugLocLine(inst) : 0, length = 0;
    if (!line)
        return 0;
    const char *path = LLVMGetDebugLocFilename(inst, &length),
               *slash = path ? memrchr(path, '/', length) : NULL;
    const char *file = slash ? slash + 1 : path;
    length -= file - path;
    if (!file || memmem(file, length, "<source>", 8) || memmem(file, length, ".source", 7))
        return snprintf(text, size, "line %u: ", line);
    return snprintf(text, size, "%.*s:%u: ", (int)BT_MIN(length, 60), file, line);
}

void bt_remark_at(const struct bt_kernel *k, LLVMValueRef inst, const char *format, ...)
{
    if (!k->remarks)
        return;
    struct remark *remark = BT_NEW(struct remark, 1), *same = remark;
    int used = name_line(inst, remark->text, sizeof remark->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark->text + used, sizeof remark->text - used, format, arguments);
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
