/* Gives program-scope variables places in one block, which all kernels of a program share although
 * each is a shared object of its own, and makes the kernel that fills that block.
 *
 *   before:  global int n = 7;  global int *p = &n;
 *   after:   n at offset 0, p at offset 8;  kernel void initialise() { n = 7; p = &n; }
 */
#include "compiler/lower/program_data.h"

#include <string.h>

static bool is_placed(const struct bt_list *placed, LLVMValueRef variable)
{
    BT_FOR_EACH (struct bt_placed *, entry, *placed)
        if (entry->variable == variable)
            return true;
    return false;
}

static bool refers_to_placed(const struct bt_list *placed, LLVMValueRef constant)
{
    if (LLVMIsAGlobalValue(constant))
        return is_placed(placed, constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (refers_to_placed(placed, LLVMGetOperand(constant, i)))
            return true;
    return false;
}

/* Returns the size of the block. */
static uint64_t place_variables(LLVMModuleRef module, struct bt_list *placed)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
    uint64_t size = 0;
    for (unsigned before = UINT32_MAX; before != placed->count;) {
        before = placed->count;
        BT_FOR_GLOBALS (variable, module) {
            /* A constant that holds such a variable's address is not known in advance either. */
            if (LLVMIsDeclaration(variable) || is_placed(placed, variable) ||
                LLVMGetLinkage(variable) == LLVMAppendingLinkage ||
                (bt_space_of(variable) != BT_GLOBAL &&
                 !refers_to_placed(placed, LLVMGetInitializer(variable))))
                continue;
            struct bt_placed *entry = BT_NEW(struct bt_placed, 1);
            entry->variable = variable;
            entry->offset =
                bt_reserve(&size, LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable)),
                           LLVMPreferredAlignmentOfGlobal(layout, variable));
            bt_list_add(placed, entry);
        }
    }
    return size;
}

static void write_constant(struct bt_kernel *k, LLVMValueRef address, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMValueRef size = bt_i64(k->b, LLVMABISizeOfType(LLVMGetModuleDataLayout(k->module), type));
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return; /* the library has cleared the block */
    if (!refers_to_placed(&k->program_variables, constant)) {
        LLVMValueRef image = LLVMAddGlobalInAddressSpace(k->module, type, "", BT_CONSTANT);
        LLVMSetInitializer(image, constant);
        LLVMSetGlobalConstant(image, true);
        LLVMBuildMemCpy(k->b, address, 1, image, 1, size);
    } else if (LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant)) {
        for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
            LLVMValueRef member =
                LLVMBuildGEP2(k->b, type, address, BT_VALUES(bt_i32(k->b, 0), bt_i32(k->b, i)), "");
            write_constant(k, member, LLVMGetOperand(constant, i));
        }
    } else {
        bt_store(k->b, constant, address, 1);
    }
}

static LLVMValueRef make_initialiser(struct bt_kernel *k)
{
    LLVMContextRef context = LLVMGetModuleContext(k->module);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMValueRef initialiser = LLVMAddFunction(k->module, BT_PROGRAM_INITIALISER, type);
    LLVMPositionBuilderAtEnd(k->b, LLVMAppendBasicBlockInContext(context, initialiser, ""));
    BT_FOR_EACH (struct bt_placed *, entry, k->program_variables)
        write_constant(k, entry->variable, LLVMGetInitializer(entry->variable));
    LLVMBuildRetVoid(k->b);
    return initialiser;
}

uint64_t bt_program_data_size(LLVMModuleRef program)
{
    uint64_t size = place_variables(program, &(struct bt_list){0});
    bt_arena_free_all();
    return size;
}

void bt_place_program_data(struct bt_kernel *k)
{
    uint64_t data_bytes = place_variables(k->module, &k->program_variables);
    k->has_small_buffers =
        k->variant->flags & BT_VARIANT_SMALL_BUFFERS && data_bytes < BT_SMALL_BUFFER_LIMIT;
    k->source = strcmp(k->name, BT_PROGRAM_INITIALISER) == 0
                    ? make_initialiser(k)
                    : LLVMGetNamedFunction(k->module, k->name);
    k->has_failed = !k->source || LLVMIsDeclaration(k->source);
    if (k->has_failed)
        bt_buffer_printf(k->log, "error: there is no kernel named '%s'\n", k->name);
}
