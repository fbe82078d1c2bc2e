#include "compiler/cpu/vectorise/instructions.h"

#include "compiler/check/marker.h"
#include "compiler/cpu/analysis/access.h"
#include "compiler/cpu/analysis/operations.h"
#include "compiler/cpu/vectorise/aos.h"
#include "compiler/cpu/vectorise/calls.h"
#include "compiler/cpu/vectorise/checks.h"
#include "compiler/cpu/vectorise/division.h"
#include "compiler/cpu/vectorise/emitter/per_lane.h"
#include "compiler/cpu/vectorise/guards.h"
#include "compiler/cpu/vectorise/memory/atomics.h"
#include "compiler/cpu/vectorise/memory/memory.h"
#include "compiler/cpu/vectorise/memory/prefetch.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void widen_uniform(struct bt_widener *w, LLVMValueRef inst)
{
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(inst));
    for (unsigned i = 0; i < bt_operand_count(inst); i++)
        operands[i] = bt_base_of(w, LLVMGetOperand(inst, i));
    bt_wide_of(w, inst)->base = bt_copy_with(w, inst, LLVMTypeOf(inst), operands);
}

/* The same operation on each part. A select's one condition may serve for all of them. */
static void widen_elementwise(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMValueRef *operands = BT_NEW(LLVMValueRef, bt_operand_count(inst));
    for (unsigned part = 0; part < bt_part_count(type); part++) {
        for (unsigned i = 0; i < bt_operand_count(inst); i++) {
            LLVMValueRef operand = LLVMGetOperand(inst, i);
            bool is_single = bt_part_count(LLVMTypeOf(operand)) == 1;
            bool may_be_scalar =
                LLVMIsAGetElementPtrInst(inst) || (LLVMIsASelectInst(inst) && i == 0);
            operands[i] = may_be_scalar && is_single && bt_is_uniform(w->shapes, operand)
                              ? bt_base_of(w, operand)
                              : bt_parts_of(w, operand)[is_single ? 0 : part];
        }
        parts[part] = bt_copy_with(w, inst, bt_wide_type(w, bt_part_type(type, part)), operands);
    }
}

static void widen_division(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    switch (bt_division_method(w->target, inst)) {
    case BT_DIVIDE_BY_LLVM: widen_elementwise(w, inst, parts); break;
    case BT_DIVIDE_AS_REALS: parts[0] = bt_divide_as_reals(w, inst); break;
    case BT_DIVIDE_PER_LANE: bt_widen_per_lane(w, inst, parts);
    }
}

/* Whether the elements on one side of a bit cast are made of whole ones of the other. */
static bool casts_evenly(const struct bt_widener *w, LLVMValueRef inst)
{
    unsigned from_bits = bt_scalar_bits(w, LLVMTypeOf(LLVMGetOperand(inst, 0)));
    unsigned to_bits = bt_scalar_bits(w, LLVMTypeOf(inst));
    return from_bits % to_bits == 0 || to_bits % from_bits == 0;
}

static void widen_bit_cast(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    LLVMValueRef source = LLVMGetOperand(inst, 0);
    LLVMTypeRef from = LLVMTypeOf(source), to = LLVMTypeOf(inst);
    unsigned from_bits = bt_scalar_bits(w, from), to_bits = bt_scalar_bits(w, to);
    if (!casts_evenly(w, inst)) {
        bt_widen_per_lane(w, inst, parts);
        return;
    }
    const LLVMValueRef *sources = bt_parts_of(w, source);
    if (from_bits >= to_bits)
        for (unsigned i = 0, each = from_bits / to_bits; i < bt_element_count(from); i++)
            bt_unpack(w, sources[i], bt_scalar_type(to), parts + i * each, each);
    else
        for (unsigned i = 0, each = to_bits / from_bits; i < bt_element_count(to); i++)
            parts[i] = bt_pack(w, sources + i * each, each, bt_scalar_type(to));
}

/* Where the member that an extractvalue or insertvalue names starts among its aggregate's parts. */
static unsigned first_part_of_member(LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    unsigned first = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(inst); level++) {
        unsigned index = LLVMGetIndices(inst)[level];
        for (unsigned i = 0; i < index; i++)
            first += bt_part_count(bt_member_type(type, i));
        type = bt_member_type(type, index);
    }
    return first;
}

static LLVMValueRef index_is(struct bt_widener *w, LLVMValueRef index, unsigned value)
{
    LLVMValueRef indices = bt_vector_of(w, index);
    return LLVMBuildICmp(w->b, LLVMIntEQ, indices, bt_int_like(indices, value), "");
}

static LLVMValueRef choose(LLVMBuilderRef b, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef c)
{
    if (LLVMIsConstant(condition))
        return LLVMIsNull(condition) ? c : a;
    return LLVMBuildSelect(b, condition, a, c, "");
}

/* These only move parts about. */
static void widen_rearrangement(struct bt_widener *w, LLVMValueRef inst, LLVMValueRef *parts)
{
    LLVMValueRef whole = LLVMGetOperand(inst, 0);
    const LLVMValueRef *given = bt_parts_of(w, whole);
    unsigned given_count = bt_part_count(LLVMTypeOf(whole));
    unsigned count = bt_part_count(LLVMTypeOf(inst));
    LLVMValueRef second = bt_operand_count(inst) > 1 ? LLVMGetOperand(inst, 1) : NULL;
    switch (bt_opcode(inst)) {
    case LLVMExtractValue:
        memcpy(parts, given + first_part_of_member(inst), count * sizeof *parts);
        break;
    case LLVMInsertValue:
        memcpy(parts, given, count * sizeof *parts);
        memcpy(parts + first_part_of_member(inst), bt_parts_of(w, second),
               bt_part_count(LLVMTypeOf(second)) * sizeof *parts);
        break;
    case LLVMExtractElement:
        parts[0] = given[0];
        for (unsigned i = 1; i < given_count; i++)
            parts[0] = choose(w->b, index_is(w, second, i), given[i], parts[0]);
        break;
    case LLVMInsertElement:
        for (unsigned i = 0; i < count; i++)
            parts[i] = choose(w->b, index_is(w, LLVMGetOperand(inst, 2), i),
                              bt_vector_of(w, second), given[i]);
        break;
    default:
        for (unsigned i = 0; i < count; i++) {
            unsigned from = BT_MAX(LLVMGetMaskValue(inst, i), 0);
            parts[i] =
                from < given_count ? given[from] : bt_parts_of(w, second)[from - given_count];
        }
    }
}

LLVMValueRef *bt_make_parts(struct bt_widener *w, LLVMValueRef inst)
{
    LLVMValueRef *parts = BT_NEW(LLVMValueRef, bt_part_count(LLVMTypeOf(inst)));
    if (w->shapes->options.is_aos && bt_involves_vectors(inst) && !bt_address_of(inst)) {
        parts[0] = bt_widen_aos(w, inst);
        return parts;
    }
    switch (bt_opcode(inst)) {
    case LLVMLoad:
    case LLVMStore: bt_widen_access(w, inst, parts); break;
    case LLVMAtomicRMW: bt_widen_atomic(w, inst, parts); break;
    case LLVMAtomicCmpXchg: bt_widen_per_lane(w, inst, parts); break;
    case LLVMCall: bt_widen_call(w, inst, parts); break;
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem: widen_division(w, inst, parts); break;
    case LLVMBitCast: widen_bit_cast(w, inst, parts); break;
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: widen_rearrangement(w, inst, parts); break;
    default: widen_elementwise(w, inst, parts);
    }
    return parts;
}

static bool is_only_a_hint(LLVMValueRef inst)
{
    return bt_calls(inst, "llvm.assume") || bt_calls(inst, "__bt_lockstep") ||
           bt_calls(inst, BT_LANES_MEET);
}

void bt_widen_instruction(struct bt_widener *w, LLVMValueRef inst)
{
    if (is_only_a_hint(inst))
        return;
    LLVMSetCurrentDebugLocation2(w->b, LLVMInstructionGetDebugLoc(inst));
    if (bt_calls(inst, BT_CHECK)) {
        bt_widen_check(w, inst);
        return;
    }
    if (bt_calls(inst, "llvm.prefetch")) {
        bt_widen_prefetch(w, inst);
        return;
    }
    if (bt_is_uniform(w->shapes, inst) && bt_is_cross_lane(inst)) {
        bt_wide_of(w, inst)->base = bt_widen_cross_lane(w, inst);
        return;
    }
    if (bt_is_uniform(w->shapes, inst) && bt_has_uniform_operands(w->shapes, inst)) {
        widen_uniform(w, inst);
        return;
    }
    enum bt_certainty certainty = bt_shape_of(w->shapes, inst).certainty;
    if (certainty != BT_VARYING)
        bt_widen_stride(w, inst);
    /* Under a guard the parts are mostly needed only where it fails, so they are made there. */
    if (certainty == BT_VARYING || (certainty != BT_PROVEN && bt_is_division(inst)))
        bt_wide_of(w, inst)->parts = bt_make_parts(w, inst);
}

bool bt_runs_without_lanes(const struct bt_widener *w, LLVMValueRef inst)
{
    if (bt_is_plain_access(inst)) {
        struct bt_access access = bt_classify_access(w->target, w->shapes, inst);
        return access.pattern == BT_CONTIGUOUS && access.certainty == BT_PROVEN &&
               access.mask_is_free;
    }
    if (bt_calls(inst, "llvm.prefetch"))
        return true;
    /* A loop over the lanes needs one. */
    bool is_soa = bt_involves_vectors(inst) && !w->shapes->options.is_aos;
    if (LLVMIsACallInst(inst) ? is_soa || !bt_widen_intrinsic(inst, w->lanes)
                              : LLVMIsABitCastInst(inst) && !casts_evenly(w, inst))
        return false;
    return !bt_touches_memory(inst) && bt_is_speculatable(inst);
}
