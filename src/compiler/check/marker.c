#include "compiler/check/marker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char notes_name[] = "bt$notes", place_attribute[] = "bt-place";

/* Values of LLVM's attribute `memory`. */
enum { NO_MEMORY = 0, INACCESSIBLE_MEMORY = 3 << 2 };

/* ---- Notes ---- */

uint64_t bt_note(const struct bt_kernel *k, struct bt_notes *notes, const char *text)
{
    if (notes->text.size == 0)
        bt_buffer_append(&notes->text, k->name, strlen(k->name) + 1);
    LLVMMetadataRef key =
        LLVMMDStringInContext2(LLVMGetModuleContext(k->module), text, strlen(text));
    uintptr_t offset = (uintptr_t)bt_map_get(&notes->offsets, key);
    if (offset)
        return offset;
    if (notes->text.size >= BT_MAX_NOTES_SIZE)
        return strlen(k->name); /* which is an empty one */

    offset = notes->text.size;
    bt_buffer_append(&notes->text, text, strlen(text) + 1);
    bt_map_set(&notes->offsets, key, (void *)offset);
    return offset;
}

/* They stay external, and so alive, until bt_expand_checks() gives them their use. */
void bt_emit_notes(struct bt_kernel *k, struct bt_notes *notes)
{
    bt_note(k, notes, "");
    k->has_failed |= notes->text.failed;
    LLVMValueRef text = LLVMConstStringInContext2(LLVMGetModuleContext(k->module), notes->text.data,
                                                  notes->text.size, true);
    LLVMValueRef variable =
        LLVMAddGlobalInAddressSpace(k->module, LLVMTypeOf(text), notes_name, BT_GLOBAL);
    LLVMSetInitializer(variable, text);
    LLVMSetGlobalConstant(variable, true);
    bt_buffer_free(&notes->text);
}

/* ---- Markers ---- */

void bt_spell_fault(const struct bt_kernel *k, const struct bt_fault_values *fault,
                    LLVMValueRef words[BT_FAULT_WORDS])
{
    LLVMValueRef zero = bt_i64(k->b, 0), *word = words;
    *word++ = zero; /* for the notes */
    *word++ = bt_i64(k->b, fault->kind);
    *word++ = bt_i64(k->b, fault->place);
    *word++ = fault->object ? fault->object : zero;
    for (unsigned d = 0; d < 3; d++)
        *word++ = fault->id[d] ? fault->id[d] : bt_own_param(k, BT_ITEM_GLOBAL_ID + d);
    for (unsigned i = 0; i < BT_FAULT_DETAILS; i++)
        *word++ = fault->details[i] ? fault->details[i] : zero;
}

/* It is variadic, since LLVM counts each parameter towards the size of a loop. */
static LLVMValueRef check_function(const struct bt_kernel *k)
{
    LLVMValueRef function = LLVMGetNamedFunction(k->module, BT_CHECK);
    if (function)
        return function;
    LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(k->module));
    function = LLVMAddFunction(k->module, BT_CHECK, LLVMFunctionType(nothing, NULL, 0, true));
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "memory", INACCESSIBLE_MEMORY);
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    return function;
}

void bt_build_check(const struct bt_kernel *k, LLVMValueRef holds,
                    const struct bt_fault_values *fault)
{
    if (LLVMIsAConstantInt(holds) && !LLVMIsNull(holds))
        return;
    LLVMValueRef operands[BT_CHECK_FAULT + BT_FAULT_WORDS] = {
        holds, bt_own_param(k, BT_PARAM_LAUNCH), bt_own_param(k, BT_PARAM_STOP)};
    bt_spell_fault(k, fault, operands + BT_CHECK_FAULT);
    bt_call(k->b, check_function(k), operands, BT_COUNT(operands));
}

/* One with a result only answers a question, so the lanes that agree on it ask once. */
LLVMValueRef bt_call_checks(const struct bt_kernel *k, const char *name, LLVMTypeRef result,
                            const LLVMValueRef *words, unsigned count)
{
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, count + 1);
    operands[0] = bt_own_param(k, BT_PARAM_LAUNCH);
    for (unsigned i = 0; i < count; i++)
        operands[i + 1] = words[i];
    if (!result)
        return bt_call_marker(k->b, name, operands, count + 1);

    LLVMValueRef function = LLVMGetNamedFunction(k->module, name);
    if (!function) {
        LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count + 1);
        for (unsigned i = 0; i <= count; i++)
            types[i] = LLVMTypeOf(operands[i]);
        function = LLVMAddFunction(k->module, name, LLVMFunctionType(result, types, count + 1, 0));
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "memory", NO_MEMORY);
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
    }
    return bt_call(k->b, function, operands, count + 1);
}

/* As an attribute, it also keeps LLVM from making one barrier of two. */
void bt_set_place_of_barrier(LLVMValueRef barrier, uint64_t place)
{
    char text[24];
    int length = snprintf(text, sizeof text, "%" PRIu64, place);
    LLVMAddCallSiteAttribute(barrier, LLVMAttributeFunctionIndex,
                             LLVMCreateStringAttribute(LLVMGetValueContext(barrier),
                                                       place_attribute, strlen(place_attribute),
                                                       text, length));
}

uint64_t bt_place_of_barrier(LLVMValueRef barrier)
{
    LLVMAttributeRef place = LLVMGetCallSiteStringAttribute(
        barrier, LLVMAttributeFunctionIndex, place_attribute, strlen(place_attribute));
    return place ? strtoull(LLVMGetStringAttributeValue(place, &(unsigned){0}), NULL, 10) : 0;
}

/* ---- Lowering ---- */

void bt_store_words(const struct bt_kernel *k, LLVMValueRef function, unsigned first, bool is_fault,
                    LLVMValueRef address)
{
    LLVMBuilderRef b = k->b;
    for (unsigned i = 0; first + i < LLVMCountParams(function); i++) {
        LLVMValueRef word = LLVMGetParam(function, first + i);
        if (is_fault && i == 0)
            word = LLVMBuildPtrToInt(b, LLVMGetNamedGlobal(k->module, notes_name), LLVMTypeOf(word),
                                     "");
        bt_store(b, word, bt_offset(b, address, bt_i64(b, i * sizeof(uint64_t))), 8);
    }
}

static LLVMValueRef begin_report(struct bt_kernel *k, LLVMValueRef marker)
{
    LLVMTypeRef types[BT_CHECK_FAULT + BT_FAULT_WORDS];
    for (unsigned i = 0; i < BT_COUNT(types); i++)
        types[i] = i < BT_CHECK_FAULT ? bt_pointer_type(k->b, BT_PRIVATE) : bt_int_type(k->b, 64);
    LLVMValueRef report = bt_begin_function(
        k, LLVMFunctionType(bt_result_type(marker), types + 1, BT_COUNT(types) - 1, false));
    LLVMSetValueName(report, "bt$report_fault");
    LLVMSetLinkage(report, LLVMInternalLinkage);
    bt_add_attribute(report, LLVMAttributeFunctionIndex, "cold", 0);
    bt_add_attribute(report, LLVMAttributeFunctionIndex, "noreturn", 0);
    return report;
}

static void expand(struct bt_kernel *k, LLVMValueRef check, LLVMValueRef report)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef operands[BT_CHECK_FAULT + BT_FAULT_WORDS];
    for (unsigned i = 0; i < BT_COUNT(operands); i++)
        operands[i] = LLVMGetOperand(check, i);

    LLVMPositionBuilderBefore(b, check);
    if (LLVMIsAUnreachableInst(LLVMGetNextInstruction(check)) && LLVMIsNull(operands[0])) {
        bt_call(b, report, operands + 1, BT_COUNT(operands) - 1);
    } else {
        LLVMBasicBlockRef rest = bt_open_gap(b, check), fault = bt_new_block(b, "fault");
        LLVMValueRef holds = LLVMBuildFreeze(b, operands[BT_CHECK_HOLDS], "");
        bt_expect(LLVMBuildCondBr(b, holds, rest, fault), true);
        LLVMPositionBuilderAtEnd(b, fault);
        bt_call(b, report, operands + 1, BT_COUNT(operands) - 1);
        LLVMBuildUnreachable(b);
    }
    LLVMInstructionEraseFromParent(check);
}

void bt_expand_checks(struct bt_kernel *k,
                      void (*write_report)(struct bt_kernel *k, LLVMValueRef function))
{
    LLVMValueRef marker = LLVMGetNamedFunction(k->module, BT_CHECK);
    LLVMValueRef notes = LLVMGetNamedGlobal(k->module, notes_name);
    LLVMSetLinkage(notes, LLVMInternalLinkage);
    if (!marker)
        return;

    LLVMValueRef report = begin_report(k, marker);
    write_report(k, report);
    LLVMBuildUnreachable(k->b);
    struct bt_list checks = bt_calls_of(marker);
    BT_FOR_EACH (LLVMValueRef, check, checks)
        expand(k, check, report);
}
