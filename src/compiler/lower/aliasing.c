/* Tells LLVM which accesses cannot overlap, which their addresses do not show.
 *
 *   before:  store float %x, ptr addrspace(3) %tile
 *   after:   store float %x, ptr addrspace(3) %tile, !alias.scope !{tile}, !noalias !{all others}
 *
 * Memory is divided into classes: each local array, each buffer known to be apart from the others,
 * the remaining buffers, and our own blocks. Unlike `restrict`, this holds between work-items too.
 * A subroutine knows only the address spaces, and its classes are not those of its callers.
 */
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"

#include <stdio.h>
#include <string.h>

typedef uint64_t class_set;

enum {
    STACK,
    PRIVATE_ARRAYS,
    SAVED_VALUES,
    PRIVATE_COUNTERS,
    OTHER_BUFFERS,
    OTHER_LOCALS,
    FIRST_OWN,
    MAX_CLASSES = 64
};

struct classes {
    unsigned count;
    class_set in_space[BT_GENERIC + 1];
    struct bt_map of_parameter; /* to a class_set */
    LLVMMetadataRef scopes[MAX_CLASSES];
};

static class_set only(unsigned class)
{
    return (class_set)1 << class;
}

static void assign(struct classes *classes, LLVMValueRef parameter, class_set set)
{
    bt_map_set(&classes->of_parameter, parameter, (void *)set);
}

static void find_classes(const struct bt_kernel *k, LLVMValueRef function, struct classes *classes)
{
    classes->count = FIRST_OWN;
    classes->in_space[BT_PRIVATE] = only(STACK) | only(PRIVATE_ARRAYS);
    classes->in_space[BT_GLOBAL] = only(OTHER_BUFFERS);
    classes->in_space[BT_LOCAL] = only(OTHER_LOCALS) | only(PRIVATE_COUNTERS);
    classes->in_space[BT_GENERIC] =
        classes->in_space[BT_PRIVATE] | classes->in_space[BT_GLOBAL] | classes->in_space[BT_LOCAL];
    assign(classes, LLVMGetParam(function, BT_PARAM_PROGRAM_DATA), only(OTHER_BUFFERS));
    if (bt_is_subroutine(function))
        return;

    assign(classes, LLVMGetParam(function, BT_PARAM_LOCALS), only(PRIVATE_COUNTERS));
    assign(classes, LLVMGetParam(function, BT_PARAM_PRIVATE), only(PRIVATE_ARRAYS));
    assign(classes, LLVMGetParam(function, BT_PARAM_TARGET), only(SAVED_VALUES));

    for (unsigned i = BT_PARAM_ARGS; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (!bt_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind))
            continue;
        enum bt_address_space space = bt_space_of(parameter);
        if (space != BT_GLOBAL && space != BT_LOCAL)
            continue;
        unsigned class = space == BT_LOCAL ? OTHER_LOCALS : OTHER_BUFFERS;
        if ((space == BT_LOCAL || k->is_unaliased[i - BT_PARAM_ARGS]) &&
            classes->count < MAX_CLASSES)
            class = classes->count++;
        classes->in_space[space] |= only(class);
        classes->in_space[BT_GENERIC] |= only(class);
        assign(classes, parameter, only(class));
    }
}

/* Named by strings, so that every function of the kernel gets the same ones. */
static void make_scopes(LLVMContextRef context, const char *family, struct classes *classes)
{
    LLVMMetadataRef title = LLVMMDStringInContext2(context, family, strlen(family));
    LLVMMetadataRef domain = LLVMMDNodeInContext2(context, &title, 1);
    for (unsigned i = 0; i < classes->count; i++) {
        char name[16];
        int length = snprintf(name, sizeof name, "class %u", i);
        LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, name, length), domain};
        classes->scopes[i] = LLVMMDNodeInContext2(context, fields, BT_COUNT(fields));
    }
}

static LLVMValueRef scope_list(LLVMContextRef context, const struct classes *classes, class_set set)
{
    LLVMMetadataRef members[MAX_CLASSES];
    size_t count = 0;
    for (unsigned i = 0; i < classes->count; i++)
        if (set & only(i))
            members[count++] = classes->scopes[i];
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, members, count));
}

static class_set classes_reached(const struct classes *classes, LLVMValueRef address)
{
    struct bt_list roots = {0};
    class_set set = 0;
    bt_find_roots(address, &roots);
    BT_FOR_EACH (LLVMValueRef, root, roots) {
        class_set own = (class_set)bt_map_get(&classes->of_parameter, root);
        set |= own ? own : classes->in_space[BT_MIN(bt_space_of(root), BT_GENERIC)];
    }
    /* Private memory that a generic parameter points to is cast back for interleaving. */
    return bt_space_of(address) == BT_PRIVATE && set == classes->in_space[BT_GENERIC]
               ? classes->in_space[BT_PRIVATE]
               : set;
}

void bt_annotate_aliasing(struct bt_kernel *k, LLVMValueRef function)
{
    if (bt_is_skipped("annotate-aliasing")) /* later passes call this too */
        return;
    LLVMContextRef context = LLVMGetModuleContext(k->module);
    struct classes classes = {0};
    find_classes(k, function, &classes);
    make_scopes(context, bt_is_subroutine(function) ? "bt.subroutine" : "bt", &classes);
    BT_FOR_CODE (inst, function) {
        LLVMValueRef address = bt_address_of(inst);
        if (!address)
            continue;
        /* Constant memory is in no class, so no store reaches it. */
        class_set set = classes_reached(&classes, address);
        bt_set_metadata(inst, "alias.scope", set ? scope_list(context, &classes, set) : NULL);
        bt_set_metadata(inst, "noalias", scope_list(context, &classes, ~set));
    }
}
