/* What the passes need of LLVM and its C API lacks. */
#pragma once

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* An integer, or a vector of equal integers, cut to the type's width. */
LLVMValueRef bt_int_constant(LLVMTypeRef type, int64_t value);

/* A copy in the same module. */
LLVMValueRef bt_clone_function(LLVMValueRef function);

/* A copy of the code that can be reached from `start`, a block without phis, with the allocas that
 * it uses. It may use no other instruction of the original. */
LLVMValueRef bt_clone_from(LLVMBasicBlockRef start);

/* Returns the function that takes its place, with `count` more parameters. Calls pass poison. */
LLVMValueRef bt_add_parameters(LLVMValueRef function, LLVMTypeRef type, unsigned count);

/* Moves `inst` and what follows to a new block, to which the old one jumps, and returns that. */
LLVMBasicBlockRef bt_split_before(LLVMValueRef inst);

/* Returns the new, empty block on the edge. */
LLVMBasicBlockRef bt_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

/* The caller makes operands and users agree. */
void bt_change_type(LLVMValueRef value, LLVMTypeRef type);

void bt_set_use(LLVMUseRef use, LLVMValueRef value);

/* Turns the constant expressions that instructions build on `constant` into instructions. */
void bt_expand_constant_users(LLVMValueRef constant);

/* Forgets nsw, inbounds, ranges and whatever else would make a result poison. */
void bt_drop_poison_flags(LLVMValueRef inst);

/* Whether a branch's weights say that it hardly ever goes to `successor`. */
bool bt_is_rare_edge(LLVMValueRef branch, LLVMBasicBlockRef successor);

/* The most that an integer which `user` uses can be; UINT64_MAX if it may be negative. */
uint64_t bt_highest_index(LLVMValueRef value, LLVMValueRef user);

/* The largest power of two that is sure to divide an integer. */
uint64_t bt_known_divisor(LLVMValueRef value, LLVMValueRef user);

/* Whether the code that is sure to follow would be undefined, were the result poison. */
bool bt_is_undefined_if_poison(LLVMValueRef inst);

bool bt_is_speculatable(LLVMValueRef inst);
bool bt_touches_memory(LLVMValueRef inst);
bool bt_has_side_effects(LLVMValueRef inst);

/* The bytes that a getelementptr adds for its operand `index`: per unit of an array index, or, for
 * a struct's field, in all. */
int64_t bt_gep_scale(LLVMValueRef gep, unsigned index, bool *is_field);

/* Whether `value` is a getelementptr that always adds `*bytes`. */
bool bt_is_constant_gep(LLVMValueRef value, int64_t *bytes);

/* The form, `lanes` times as wide, of the element-wise intrinsic that `call` calls, or NULL. */
LLVMValueRef bt_widen_intrinsic(LLVMValueRef call, unsigned lanes);

/* Calls the intrinsic that `call` calls, in its form for these operands and this result. */
LLVMValueRef bt_call_overload(LLVMBuilderRef b, LLVMValueRef call, LLVMTypeRef result,
                              LLVMValueRef *operands);

/* What an atomicrmw would store where it finds `old`. */
LLVMValueRef bt_updated_value(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef old);

/* Replaces an atomicrmw or cmpxchg with a load and a store. */
void bt_make_unatomic(LLVMValueRef inst);

/* Whether it has debugging information, but none that -g asked for. */
bool bt_has_only_line_tables(LLVMModuleRef module);

void bt_erase_named_metadata(LLVMModuleRef module, const char *name);

/* As with -mllvm. */
void bt_set_llvm_option(const char *name, const char *value);

LLVM_C_EXTERN_C_END
