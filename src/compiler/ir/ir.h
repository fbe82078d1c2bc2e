/* Shorthand for reading and building LLVM IR. */
#pragma once

#include "compiler/ir/arena.h"
#include "compiler/ir/loops.h"
#include "compiler/ir/shim.h"
#include "util/buffer.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

/* Those of spir64. To x86 they are all the same; for PTX, see ptx/address_spaces.h. */
enum bt_address_space { BT_PRIVATE, BT_GLOBAL, BT_CONSTANT, BT_LOCAL, BT_GENERIC };

/* ---- Walking. The body may erase the current element, and does not see what it inserts. ---- */

#define BT_WALK(type, item, first, next)                                                           \
    for (type item = (first), item##_next; (item) && (item##_next = next(item), true);             \
         (item) = item##_next)

#define BT_FOR_FUNCTIONS(function, module)                                                         \
    BT_WALK(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define BT_FOR_GLOBALS(global, module)                                                             \
    BT_WALK(LLVMValueRef, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define BT_FOR_BLOCKS(block, function)                                                             \
    BT_WALK(LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define BT_FOR_INSTRUCTIONS(inst, block)                                                           \
    BT_WALK(LLVMValueRef, inst, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define BT_FOR_PHIS(phi, block)                                                                    \
    BT_WALK(LLVMValueRef, phi, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), bt_next_phi)
#define BT_FOR_CODE(inst, function)                                                                \
    BT_WALK(LLVMValueRef, inst, bt_first_instruction(function), bt_next_in_function)
#define BT_FOR_USES(use, value) BT_WALK(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)

LLVMValueRef bt_next_phi(LLVMValueRef phi);
LLVMValueRef bt_first_after_phis(LLVMBasicBlockRef block);
LLVMValueRef bt_first_instruction(LLVMValueRef function);
LLVMValueRef bt_next_in_function(LLVMValueRef inst);
unsigned bt_instruction_count(LLVMValueRef function);

/* ---- Reading ---- */

const char *bt_name(LLVMValueRef value);

/* As the source spells it: "dot" for _Z3dotDv4_fS_. */
struct bt_span bt_source_name(LLVMValueRef value);

/* 0 for what is not an instruction. */
LLVMOpcode bt_opcode(LLVMValueRef value);

/* Whether `value` calls a function whose name starts with `prefix`. */
bool bt_calls(LLVMValueRef value, const char *prefix);

/* Of integers; a remainder too. */
bool bt_is_division(LLVMValueRef inst);

/* Without a call's callee. */
unsigned bt_operand_count(LLVMValueRef inst);

/* The address of a load, store or atomic operation, or NULL; and the type that it moves. */
LLVMValueRef bt_address_of(LLVMValueRef inst);
LLVMTypeRef bt_accessed_type(LLVMValueRef inst);

/* A load or store that is neither atomic nor volatile. */
bool bt_is_plain_access(LLVMValueRef inst);

/* Whether a work-item may learn here what others have done, and so come to own a lock: an atomic
 * or volatile read whose result is used, assembly, or a call of a function with this attribute. */
#define BT_SYNCHRONISES_ATTRIBUTE "bt-synchronises"
bool bt_synchronises(LLVMValueRef inst);

LLVMValueRef bt_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
enum bt_address_space bt_space_of(LLVMValueRef pointer);
bool bt_is_kind(LLVMTypeRef type, LLVMTypeKind kind);
LLVMTypeRef bt_scalar_type(LLVMTypeRef type);
unsigned bt_element_count(LLVMTypeRef type);
bool bt_is_real(LLVMTypeRef type);   /* a scalar: half, float or double */
bool bt_is_half(LLVMValueRef value); /* or a vector of them */

/* `element`, or a vector of as many of them as `type` has. */
LLVMTypeRef bt_with_elements(LLVMTypeRef type, LLVMTypeRef element);

LLVMTargetDataRef bt_layout_of(LLVMValueRef inst);

static inline bool bt_is_machine_word(uint64_t bits)
{
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* Adds the parameters, variables and other sources that `pointer` may be derived from. */
void bt_find_roots(LLVMValueRef pointer, struct bt_list *roots);

/* ---- Functions ---- */

LLVMValueRef bt_function_of(LLVMValueRef inst);
LLVMTypeRef bt_result_type(LLVMValueRef function);
unsigned bt_index_of_parameter(LLVMValueRef parameter);
struct bt_list bt_calls_of(LLVMValueRef function);

/* Those of the function of this name, if there is one. It has no result. */
void bt_erase_calls(LLVMModuleRef module, const char *name);

/* The bytes of an alloca, or 0 if that is no constant; and of all those of a function. */
uint64_t bt_alloca_size(LLVMValueRef inst);
uint64_t bt_frame_size(LLVMValueRef function);

/* Fixed and variable are said of the size. */
bool bt_is_fixed_alloca(LLVMValueRef inst);
bool bt_has_variable_alloca(LLVMValueRef function);

/* One of the program's own functions that is not inlined. See lower/subroutines.h. */
#define BT_SUBROUTINE_ATTRIBUTE "bt-subroutine"
bool bt_is_subroutine(LLVMValueRef function);
bool bt_calls_subroutine(LLVMValueRef inst);

/* ---- A value as its scalars, in order: the elements of a vector, the fields of a struct ---- */

LLVMTypeRef bt_member_type(LLVMTypeRef aggregate, unsigned index);
unsigned bt_part_count(LLVMTypeRef type);
LLVMTypeRef bt_part_type(LLVMTypeRef type, unsigned part);
LLVMValueRef bt_join_parts(LLVMBuilderRef b, LLVMTypeRef type, const LLVMValueRef *scalars);
void bt_split_parts(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef *scalars);

/* ---- Attributes and metadata ---- */

unsigned bt_attribute_kind(const char *name);
bool bt_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void bt_add_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name,
                      uint64_t value);
void bt_remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name);
bool bt_has_option(LLVMValueRef function, const char *string_attribute);
void bt_copy_function_attributes(LLVMValueRef from, LLVMValueRef to);

LLVMValueRef bt_metadata(LLVMValueRef inst, const char *kind);
LLVMValueRef bt_function_metadata(LLVMValueRef function, const char *kind);
void bt_set_metadata(LLVMValueRef inst, const char *kind, LLVMValueRef node);
void bt_set_flag(LLVMValueRef inst, const char *kind); /* metadata that says nothing more */

/* That which a call promises of a pointer. */
unsigned bt_alignment_of_operand(LLVMValueRef call, unsigned index);

/* Gives a new memory operation what is known about which others `inst` cannot overlap. */
LLVMValueRef bt_inherit_aliasing(LLVMValueRef operation, LLVMValueRef inst);

/* ---- Building ---- */

#define BT_VALUES(...) (LLVMValueRef[]){__VA_ARGS__}, BT_COUNT(((LLVMValueRef[]){__VA_ARGS__}))
#define BT_TYPES(...) (LLVMTypeRef[]){__VA_ARGS__}, BT_COUNT(((LLVMTypeRef[]){__VA_ARGS__}))

LLVMTypeRef bt_int_type(LLVMBuilderRef b, unsigned bits);
LLVMTypeRef bt_pointer_type(LLVMBuilderRef b, enum bt_address_space space);
LLVMValueRef bt_i32(LLVMBuilderRef b, uint32_t value);
LLVMValueRef bt_i64(LLVMBuilderRef b, uint64_t value);

/* An integer constant, or a vector of them, of the same type as `like`. */
LLVMValueRef bt_int_like(LLVMValueRef like, int64_t value);

/* Numbers as integers of the same size. */
LLVMValueRef bt_bits_of(LLVMBuilderRef b, LLVMValueRef numbers);

LLVMValueRef bt_current_function(LLVMBuilderRef b);
LLVMBasicBlockRef bt_new_block(LLVMBuilderRef b, const char *name);
void bt_position_at_start(LLVMBuilderRef b, LLVMBasicBlockRef block); /* after its phis */
void bt_position_after(LLVMBuilderRef b, LLVMValueRef inst);

/* Splits a block before `inst` and returns the second half. The builder is to end the first. */
LLVMBasicBlockRef bt_open_gap(LLVMBuilderRef b, LLVMValueRef inst);

/* An alloca in the current function's entry block, and its value. */
LLVMValueRef bt_variable(LLVMBuilderRef b, LLVMTypeRef type);
LLVMValueRef bt_read(LLVMBuilderRef b, LLVMValueRef variable);

LLVMValueRef bt_offset(LLVMBuilderRef b, LLVMValueRef pointer, LLVMValueRef bytes);

/* Adds a 64-bit distance to a pointer or to an integer. */
LLVMValueRef bt_advance(LLVMBuilderRef b, LLVMValueRef start, LLVMValueRef distance);

LLVMValueRef bt_load(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef address, unsigned alignment);
LLVMValueRef bt_store(LLVMBuilderRef b, LLVMValueRef value, LLVMValueRef address,
                      unsigned alignment);
LLVMValueRef bt_build_prefetch(LLVMBuilderRef b, LLVMValueRef address);
LLVMValueRef bt_call(LLVMBuilderRef b, LLVMValueRef function, LLVMValueRef *args, size_t count);
LLVMValueRef bt_intrinsic(LLVMBuilderRef b, const char *name, LLVMTypeRef *overloads,
                          size_t overload_count, LLVMValueRef *args, size_t count);

/* Calls a function without a result or a body, which a later pass will find by its name. */
LLVMValueRef bt_call_marker(LLVMBuilderRef b, const char *name, LLVMValueRef *args, size_t count);

LLVMValueRef bt_stack_pointer(LLVMBuilderRef b); /* as an integer */
void bt_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block);

/* `a && c`, where NULL is true, and `c` may be poison where `a` is false. */
LLVMValueRef bt_and(LLVMBuilderRef b, LLVMValueRef a, LLVMValueRef c);

/* Tells the back end that a conditional branch goes to its first successor, or its second. */
void bt_expect(LLVMValueRef branch, bool taken);

/* A copy with other operands, and without the flags that might make it poison for those. */
LLVMValueRef bt_insert_copy(LLVMBuilderRef b, LLVMValueRef inst, const LLVMValueRef *operands);

void bt_replace(LLVMValueRef inst, LLVMValueRef replacement);

/* for (index = 0;;) { body; if ((index += step) >= limit) break; }
 * Ending one returns the branch of its back edge. */
struct bt_counted_loop {
    LLVMValueRef index;
    LLVMBasicBlockRef head;
};
struct bt_counted_loop bt_begin_loop(LLVMBuilderRef b);
LLVMValueRef bt_end_loop(LLVMBuilderRef b, struct bt_counted_loop loop, uint64_t step,
                         LLVMValueRef limit);

/* For the index of each bit that is set in an integer of up to 64 bits. Requires: one is. */
struct bt_bit_loop {
    LLVMValueRef index, remaining;
    LLVMBasicBlockRef head;
};
struct bt_bit_loop bt_begin_bit_loop(LLVMBuilderRef b, LLVMValueRef bits);
void bt_end_bit_loop(LLVMBuilderRef b, struct bt_bit_loop loop);

/* An atomic update of a real number, with the type and order of the atomicrmw `inst`:
 * do { old = *address; body; } while (!compare_and_swap(address, old, value)); */
struct bt_update_loop {
    LLVMValueRef old;
    LLVMValueRef inst, address, old_bits;
};
struct bt_update_loop bt_begin_update(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef address);
void bt_end_update(LLVMBuilderRef b, struct bt_update_loop loop, LLVMValueRef value);
