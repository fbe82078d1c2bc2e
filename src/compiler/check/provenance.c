#include "compiler/check/provenance.h"

#include "compiler/lower/subroutines.h"

enum { MAX_INTEGER_STEPS = 6 }; /* between a pointer's cast to an integer and the cast back */

static struct bt_reach *remember(struct bt_provenance *p, LLVMValueRef pointer,
                                 struct bt_reach reach)
{
    struct bt_reach *kept = BT_NEW(struct bt_reach, 1);
    *kept = reach;
    bt_map_set(&p->reach_of_pointer, pointer, kept);
    return kept;
}

static struct bt_reach reach_of_null(LLVMBuilderRef b, LLVMValueRef address)
{
    return (struct bt_reach){{address, bt_i64(b, 0), bt_i64(b, 0), bt_i64(b, BT_NO_OBJECT)}};
}

static struct bt_reach reach_of_anything(LLVMBuilderRef b, LLVMValueRef address)
{
    LLVMValueRef size = bt_i64(b, BT_ALL_MEMORY);
    return (struct bt_reach){{address, size, size, bt_i64(b, BT_NO_OBJECT)}};
}

static void advance(LLVMBuilderRef b, struct bt_reach *reach, LLVMValueRef distance)
{
    LLVMValueRef *offset = &reach->fields[BT_EXTENT_OFFSET];
    *offset = LLVMBuildAdd(b, *offset, distance, "");
}

static struct bt_reach reach_of_element(struct bt_provenance *p, LLVMValueRef gep)
{
    LLVMBuilderRef b = p->k->b;
    struct bt_reach reach = *bt_reach_of(p, LLVMGetOperand(gep, 0));
    LLVMPositionBuilderBefore(b, gep);
    for (unsigned i = 1; i < bt_operand_count(gep); i++) {
        bool is_field;
        LLVMValueRef term = bt_i64(b, bt_gep_scale(gep, i, &is_field));
        if (!is_field)
            term = LLVMBuildMul(
                b, LLVMBuildIntCast2(b, LLVMGetOperand(gep, i), LLVMTypeOf(term), true, ""), term,
                "");
        advance(b, &reach, term);
    }
    return reach;
}

static struct bt_reach reach_of_choice(struct bt_provenance *p, LLVMValueRef select)
{
    struct bt_reach reach = *bt_reach_of(p, LLVMGetOperand(select, 1));
    const struct bt_reach *other = bt_reach_of(p, LLVMGetOperand(select, 2));
    LLVMPositionBuilderBefore(p->k->b, select);
    for (unsigned i = 0; i < BT_EXTENT_FIELDS; i++)
        reach.fields[i] = LLVMBuildSelect(p->k->b, LLVMGetOperand(select, 0), reach.fields[i],
                                          other->fields[i], "");
    return reach;
}

static struct bt_reach reach_of_phi(struct bt_provenance *p, LLVMValueRef phi)
{
    LLVMBuilderRef b = p->k->b;
    struct bt_reach reach;
    LLVMPositionBuilderBefore(b, phi);
    for (unsigned i = 0; i < BT_EXTENT_FIELDS; i++)
        reach.fields[i] = LLVMBuildPhi(b, bt_int_type(b, 64), "");
    remember(p, phi, reach);
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        const struct bt_reach *incoming = bt_reach_of(p, LLVMGetIncomingValue(phi, edge));
        for (unsigned i = 0; i < BT_EXTENT_FIELDS; i++)
            bt_add_incoming(reach.fields[i], incoming->fields[i], LLVMGetIncomingBlock(phi, edge));
    }
    return reach;
}

/* Adds the casts of pointers that an address is made of by moving and aligning them. */
static void find_casts(LLVMValueRef address, unsigned steps, struct bt_list *casts)
{
    LLVMOpcode opcode = bt_opcode(address);
    if (opcode == LLVMPtrToInt)
        bt_list_add(casts, address);
    else if (steps && (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMAnd))
        for (unsigned i = 0; i < 2; i++)
            find_casts(LLVMGetOperand(address, i), steps - 1, casts);
}

static struct bt_reach reach_of_unknown(struct bt_provenance *p, LLVMValueRef pointer)
{
    LLVMBuilderRef b = p->k->b;
    struct bt_list casts = {0};
    LLVMValueRef address = LLVMIsAIntToPtrInst(pointer) ? LLVMGetOperand(pointer, 0) : NULL;
    if (address && LLVMTypeOf(address) == bt_int_type(b, 64))
        find_casts(address, MAX_INTEGER_STEPS, &casts);

    LLVMValueRef source = casts.count == 1 ? LLVMGetOperand(casts.items[0], 0) : NULL;
    if (source && LLVMTypeOf(source) == LLVMTypeOf(pointer)) {
        struct bt_reach reach = *bt_reach_of(p, source);
        LLVMPositionBuilderBefore(b, pointer);
        advance(b, &reach, LLVMBuildSub(b, address, casts.items[0], ""));
        return reach;
    }
    bt_position_after(b, pointer);
    if (!bt_is_kind(LLVMTypeOf(pointer), LLVMPointerTypeKind))
        return reach_of_anything(b, bt_i64(b, 0)); /* an image */
    return bt_search_object(p->k, &p->notes,
                            bt_map_get(&p->escaped_of_function, bt_function_of(pointer)), pointer);
}

/* Those that are built on variables have become instructions. A fixed address is anybody's. */
static struct bt_reach reach_of_constant(LLVMBuilderRef b, LLVMValueRef pointer)
{
    if (!LLVMIsAConstantExpr(pointer))
        return reach_of_null(b, bt_i64(b, 0));
    LLVMValueRef operand = LLVMGetOperand(pointer, 0);
    LLVMValueRef address = LLVMConstPtrToInt(pointer, bt_int_type(b, 64));
    if (LLVMGetConstOpcode(pointer) == LLVMIntToPtr)
        return LLVMIsAConstantInt(operand) && LLVMConstIntGetZExtValue(operand) < BT_NULL_PAGE
                   ? reach_of_null(b, address)
                   : reach_of_anything(b, address);
    struct bt_reach reach = reach_of_constant(b, operand);
    if (LLVMGetConstOpcode(pointer) != LLVMAddrSpaceCast)
        reach.fields[BT_EXTENT_OFFSET] = address;
    return reach;
}

static struct bt_reach work_out(struct bt_provenance *p, LLVMValueRef pointer)
{
    if (LLVMIsAAllocaInst(pointer))
        bt_position_after(p->k->b, pointer);
    if (bt_is_object(p->k, pointer))
        return bt_reach_of_object(p->k, &p->notes, pointer);
    if (!LLVMIsAInstruction(pointer))
        return reach_of_constant(p->k->b, pointer);
    if (bt_calls(pointer, "bt.opaque"))
        return *bt_reach_of(p, LLVMGetOperand(pointer, 0));
    switch (bt_opcode(pointer)) {
    case LLVMGetElementPtr: return reach_of_element(p, pointer);
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze: return *bt_reach_of(p, LLVMGetOperand(pointer, 0));
    case LLVMSelect: return reach_of_choice(p, pointer);
    case LLVMPHI: return reach_of_phi(p, pointer);
    default: return reach_of_unknown(p, pointer);
    }
}

const struct bt_reach *bt_reach_of(struct bt_provenance *provenance, LLVMValueRef pointer)
{
    const struct bt_reach *reach = bt_map_get(&provenance->reach_of_pointer, pointer);
    return reach ? reach : remember(provenance, pointer, work_out(provenance, pointer));
}

/* ---- Subroutines ---- */

static struct bt_list pointer_parameters(LLVMValueRef subroutine)
{
    struct bt_list pointers = {0};
    for (unsigned i = BT_PARAM_ARGS; i < LLVMCountParams(subroutine); i++)
        if (bt_is_kind(LLVMTypeOf(LLVMGetParam(subroutine, i)), LLVMPointerTypeKind))
            bt_list_add(&pointers, LLVMGetParam(subroutine, i));
    return pointers;
}

static void receive_reaches(struct bt_provenance *p, LLVMValueRef narrow)
{
    unsigned next = LLVMCountParams(narrow);
    LLVMValueRef subroutine = bt_add_parameters(
        narrow, bt_int_type(p->k->b, 64), pointer_parameters(narrow).count * BT_EXTENT_FIELDS);
    bt_map_set(&p->k->debug_scopes, subroutine, bt_map_get(&p->k->debug_scopes, narrow));
    struct bt_list pointers = pointer_parameters(subroutine);
    BT_FOR_EACH (LLVMValueRef, pointer, pointers) {
        struct bt_reach *reach = remember(p, pointer, (struct bt_reach){0});
        for (unsigned i = 0; i < BT_EXTENT_FIELDS; i++)
            reach->fields[i] = LLVMGetParam(subroutine, next++);
    }
}

static void pass_reaches(struct bt_provenance *p, LLVMValueRef call)
{
    struct bt_list pointers = pointer_parameters(LLVMGetCalledValue(call));
    unsigned next = bt_operand_count(call) - pointers.count * BT_EXTENT_FIELDS;
    BT_FOR_EACH (LLVMValueRef, pointer, pointers) {
        const struct bt_reach *reach =
            bt_reach_of(p, LLVMGetOperand(call, bt_index_of_parameter(pointer)));
        for (unsigned i = 0; i < BT_EXTENT_FIELDS; i++)
            LLVMSetOperand(call, next++, reach->fields[i]);
    }
}

void bt_provenance_begin(struct bt_provenance *provenance, struct bt_kernel *k)
{
    *provenance = (struct bt_provenance){.k = k};
    BT_FOR_GLOBALS (variable, k->module)
        bt_expand_constant_users(variable);

    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions)
        if (function != k->item)
            receive_reaches(provenance, function);

    functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions) {
        struct bt_list *escaped = BT_NEW(struct bt_list, 1);
        *escaped = bt_escaped_objects(k, function);
        bt_map_set(&provenance->escaped_of_function, function, escaped);
    }
    BT_FOR_EACH (LLVMValueRef, function, functions)
        BT_FOR_CODE (inst, function)
            if (bt_calls_subroutine(inst))
                pass_reaches(provenance, inst);
}
