#include "compiler/check/objects.h"

#include "compiler/check/marks.h"
#include "compiler/ir/kernel_attributes.h"

#include <stdio.h>
#include <string.h>

/* Each is compared with every pointer of unknown origin. */
enum { MAX_ESCAPED = 32 };

static bool is_argument(const struct bt_kernel *k, LLVMValueRef value)
{
    return LLVMIsAArgument(value) && LLVMGetParamParent(value) == k->item &&
           bt_index_of_parameter(value) - BT_PARAM_ARGS < k->arg_count;
}

bool bt_is_object(const struct bt_kernel *k, LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value) || is_argument(k, value);
}

/* ---- Names ---- */

/* A variable that is declared in a kernel is named "kernel.variable". */
static struct bt_span name_of_variable(LLVMValueRef variable)
{
    if (LLVMIsAAllocaInst(variable)) {
        LLVMValueRef node = bt_metadata(variable, BT_NAME_METADATA);
        unsigned size = 0;
        const char *text = node ? LLVMGetMDString(LLVMGetOperand(node, 0), &size) : NULL;
        return (struct bt_span){text, size};
    }
    const char *name = bt_name(variable), *dot = strchr(name, '.');
    if (dot == name || name[0] == '_')
        return (struct bt_span){0}; /* the compiler's own */
    name = dot ? dot + 1 : name;
    return (struct bt_span){name, strcspn(name, ".")};
}

static LLVMValueRef note_name(const struct bt_kernel *k, struct bt_notes *notes,
                              LLVMValueRef object)
{
    static const char *const spaces[] = {"private", "global", "constant", "local"};
    char text[128];
    struct bt_span name = {0};
    if (LLVMIsAArgument(object)) {
        unsigned index = bt_index_of_parameter(object) - BT_PARAM_ARGS;
        name = (struct bt_span){k->names[index], k->names[index] ? strlen(k->names[index]) : 0};
        snprintf(text, sizeof text, "argument %u", index);
    } else {
        name = name_of_variable(object);
        snprintf(text, sizeof text, "a %s variable", spaces[bt_space_of(object) % BT_GENERIC]);
    }
    if (name.size)
        snprintf(text, sizeof text, "`%.*s`", (int)BT_MIN(name.size, sizeof text - 3), name.data);
    return bt_i64(k->b, bt_note(k, notes, text));
}

/* ---- Sizes ---- */

static LLVMValueRef size_of_type(const struct bt_kernel *k, LLVMTypeRef type)
{
    return bt_i64(k->b, LLVMABISizeOfType(LLVMGetModuleDataLayout(k->module), type));
}

static bool has_extent(const struct bt_kernel *k, unsigned arg)
{
    return bt_is_kind(LLVMTypeOf(bt_param(k, BT_PARAM_ARGS + arg)), LLVMPointerTypeKind) &&
           !k->copied_types[arg] && k->opaque_kinds[arg] != BT_ARG_SAMPLER;
}

/* The extents are the last arguments. */
static void read_extent(const struct bt_kernel *k, unsigned arg, struct bt_reach *reach)
{
    const unsigned words = sizeof(struct bt_pointer_extent) / sizeof(uint64_t);
    unsigned first = BT_PARAM_ARGS + k->arg_count;
    for (unsigned later = arg; later < k->arg_count; later++)
        first -= has_extent(k, later) ? words : 0;
    for (unsigned i = 0; i < words; i++)
        reach->fields[i] = bt_param(k, first + i);
}

struct bt_reach bt_reach_of_object(const struct bt_kernel *k, struct bt_notes *notes,
                                   LLVMValueRef object)
{
    LLVMValueRef zero = bt_i64(k->b, 0), size = zero;
    struct bt_reach reach = {{zero, zero, zero, note_name(k, notes, object)}};
    bool is_constant = false;
    if (LLVMIsAAllocaInst(object)) {
        LLVMValueRef count = LLVMBuildZExt(k->b, LLVMGetOperand(object, 0), LLVMTypeOf(zero), "");
        size = LLVMBuildMul(k->b, count, size_of_type(k, LLVMGetAllocatedType(object)), "");
    } else if (LLVMIsAGlobalVariable(object)) {
        size = size_of_type(k, LLVMGlobalGetValueType(object));
        is_constant = bt_space_of(object) == BT_CONSTANT ||
                      bt_function_metadata(object, BT_CONSTANT_METADATA);
    } else {
        unsigned arg = bt_index_of_parameter(object) - BT_PARAM_ARGS;
        if (has_extent(k, arg)) {
            read_extent(k, arg, &reach);
            return reach;
        }
        size = k->copied_types[arg] ? size_of_type(k, k->copied_types[arg]) : zero;
    }
    reach.fields[BT_EXTENT_SIZE] = size;
    reach.fields[BT_EXTENT_WRITABLE] = is_constant ? zero : size;
    return reach;
}

/* ---- Pointers of unknown origin ---- */

static bool escapes(LLVMValueRef object)
{
    struct bt_list pointers = {0};
    struct bt_map seen = {0};
    bt_list_add(&pointers, object);
    BT_FOR_EACH (LLVMValueRef, pointer, pointers) {
        BT_FOR_USES (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAConstant(user) || LLVMIsAPtrToIntInst(user) || bt_calls_subroutine(user) ||
                (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer))
                return true;
            if (bt_is_kind(LLVMTypeOf(user), LLVMPointerTypeKind) && !LLVMIsALoadInst(user) &&
                bt_map_add(&seen, user))
                bt_list_add(&pointers, user);
        }
    }
    return false;
}

struct bt_list bt_escaped_objects(const struct bt_kernel *k, LLVMValueRef function)
{
    struct bt_list objects = {0};
    BT_FOR_INSTRUCTIONS (inst, LLVMGetEntryBasicBlock(function))
        if (bt_alloca_size(inst) && escapes(inst))
            bt_list_add(&objects, inst);
    BT_FOR_GLOBALS (variable, k->module)
        if (escapes(variable))
            bt_list_add(&objects, variable);

    /* The CPU's library knows the buffers itself. */
    for (unsigned i = 0; function == k->item && i < k->arg_count; i++) {
        LLVMValueRef arg = bt_param(k, BT_PARAM_ARGS + i);
        if (has_extent(k, i) && !k->opaque_kinds[i] &&
            (k->machine->is_gpu || bt_space_of(arg) == BT_LOCAL) && escapes(arg))
            bt_list_add(&objects, arg);
    }
    return objects.count <= MAX_ESCAPED ? objects : (struct bt_list){0};
}

/* As a struct bt_found_object, but with the end for the size. */
struct span {
    LLVMValueRef start, end, is_writable, object;
};

static struct span choose(LLVMBuilderRef b, LLVMValueRef condition, struct span x, struct span y)
{
    return (struct span){LLVMBuildSelect(b, condition, x.start, y.start, ""),
                         LLVMBuildSelect(b, condition, x.end, y.end, ""),
                         LLVMBuildSelect(b, condition, x.is_writable, y.is_writable, ""),
                         LLVMBuildSelect(b, condition, x.object, y.object, "")};
}

static struct span span_of(LLVMBuilderRef b, LLVMValueRef start, const LLVMValueRef *fields)
{
    return (struct span){start, LLVMBuildAdd(b, start, fields[BT_EXTENT_SIZE], ""),
                         LLVMBuildIsNotNull(b, fields[BT_EXTENT_WRITABLE], ""),
                         fields[BT_EXTENT_OBJECT]};
}

static struct span ask_library(const struct bt_kernel *k, LLVMValueRef address)
{
    LLVMTypeRef word = LLVMTypeOf(address);
    LLVMTypeRef found =
        LLVMStructTypeInContext(LLVMGetTypeContext(word), BT_TYPES(word, word, word, word), false);
    LLVMValueRef fields[BT_EXTENT_FIELDS];
    bt_split_parts(k->b, bt_call_checks(k, BT_FIND_OBJECT, found, &address, 1), fields);
    return span_of(k->b, fields[0], fields);
}

/* A GPU has nobody to ask, and can tell only NULL. Its local memory starts there. */
static struct span all_but_null(const struct bt_kernel *k, LLVMValueRef pointer,
                                LLVMValueRef address)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef zero = bt_i64(b, 0), all = bt_i64(b, BT_ALL_MEMORY);
    LLVMValueRef first = bt_i64(b, bt_space_of(pointer) == BT_LOCAL ? 1 : BT_NULL_PAGE);
    LLVMValueRef size =
        LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULT, address, first, ""), zero, all, "");
    return span_of(b, zero, (LLVMValueRef[]){zero, size, size, bt_i64(b, BT_NO_OBJECT)});
}

static LLVMValueRef address_of(LLVMBuilderRef b, LLVMValueRef pointer, LLVMTypeRef like)
{
    return LLVMBuildPtrToInt(b, LLVMBuildPointerCast(b, pointer, like, ""), bt_int_type(b, 64), "");
}

/* The end of one object may be the start of the next, and sub-buffers may overlap. A pointer there
 * may reach both. */
struct bt_reach bt_search_object(const struct bt_kernel *k, struct bt_notes *notes,
                                 const struct bt_list *escaped, LLVMValueRef pointer)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef type = LLVMTypeOf(pointer), word = bt_int_type(b, 64);
    LLVMValueRef address = address_of(b, pointer, type), zero = bt_i64(b, 0);
    LLVMValueRef is_found = LLVMConstNull(bt_int_type(b, 1));
    struct span all = {address, address, is_found, zero};
    BT_FOR_EACH (LLVMValueRef, object, *escaped) {
        enum bt_address_space space = bt_space_of(object);
        if (space != bt_space_of(pointer) &&
            (bt_space_of(pointer) != BT_GENERIC || space == BT_CONSTANT))
            continue;
        struct bt_reach reach = bt_reach_of_object(k, notes, object);
        LLVMValueRef start =
            LLVMBuildSub(b, address_of(b, object, type), reach.fields[BT_EXTENT_OFFSET], "");
        struct span one = span_of(b, start, reach.fields);
        LLVMValueRef offset = LLVMBuildSub(b, address, start, "");
        LLVMValueRef size = reach.fields[BT_EXTENT_SIZE];
        LLVMValueRef is_inside = LLVMBuildICmp(b, LLVMIntULT, offset, size, "");
        struct span both = {
            bt_intrinsic(b, "llvm.umin", BT_TYPES(word), BT_VALUES(all.start, one.start)),
            bt_intrinsic(b, "llvm.umax", BT_TYPES(word), BT_VALUES(all.end, one.end)),
            LLVMBuildOr(b, all.is_writable, one.is_writable, ""),
            LLVMBuildSelect(b, is_inside, one.object, all.object, "")};
        all = choose(b, LLVMBuildICmp(b, LLVMIntULE, offset, size, ""), both, all);
        is_found = LLVMBuildOr(b, is_found, is_inside, "");
    }

    all = choose(b, is_found, all,
                 k->machine->is_gpu ? all_but_null(k, pointer, address) : ask_library(k, address));
    LLVMValueRef size = LLVMBuildSub(b, all.end, all.start, "");
    return (struct bt_reach){{LLVMBuildSub(b, address, all.start, ""), size,
                              LLVMBuildSelect(b, all.is_writable, size, zero, ""), all.object}};
}
