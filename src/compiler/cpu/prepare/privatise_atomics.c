/* Atomic privatisation: where a kernel only adds to a buffer, each worker adds to a copy.
 *
 *   before:  atomic_add(bins + i, n);
 *   after:   i < 4096 ? copy[i] += n : atomic_add(bins + i, n);
 *            and, once the chunk has ended or stopped: atomic_add(bins + i, copy[i]) for each i
 *
 * The kernel cannot tell, since it never reads the buffer. Where the index follows the group or
 * is fixed, nothing would add up, and a host may be watching for signs of life. Sums of reals come
 * out differently, which only relaxed math allows.
 */
#include "compiler/cpu/prepare/passes.h"
#include "compiler/lower/passes.h"

enum { MAX_PRIVATISED = 4 };

static bool only_adds(LLVMValueRef inst, LLVMValueRef pointer)
{
    if (!LLVMIsAAtomicRMWInst(inst) || bt_address_of(inst) != pointer || LLVMGetFirstUse(inst))
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(inst);
    return operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub ||
           operation == LLVMAtomicRMWBinOpFAdd;
}

/* False if the pointer has any other use, or the counters differ in size. */
static bool find_additions(LLVMValueRef pointer, struct bt_list *additions)
{
    BT_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) {
            if (!find_additions(user, additions))
                return false;
            continue;
        }
        bt_list_add(additions, user);
        if (!only_adds(user, pointer) || LLVMTypeOf(user) != LLVMTypeOf(additions->items[0]))
            return false;
    }
    return true;
}

static struct bt_list additions_to(const struct bt_kernel *k, unsigned arg)
{
    LLVMValueRef buffer = bt_param(k, BT_PARAM_ARGS + arg);
    struct bt_list additions = {0};
    bool is_fit = LLVMTypeOf(buffer) == bt_pointer_type(k->b, BT_GLOBAL) &&
                  find_additions(buffer, &additions);
    if (is_fit && additions.count > 0 && bt_is_real(LLVMTypeOf(additions.items[0])))
        is_fit = k->relaxes_math && !bt_is_half(additions.items[0]);
    return is_fit ? additions : (struct bt_list){0};
}

/* Without an atomic or volatile read, no work-item can rely on an addition as a fence. */
static bool can_see_order(const struct bt_kernel *k)
{
    BT_FOR_CODE (inst, k->item)
        if (bt_synchronises(inst))
            return true;
    return false;
}

/* As where each group adds its own counts to those of the launch. */
static bool is_same_in_each_group(const struct bt_kernel *k, LLVMValueRef address)
{
    struct bt_list sources = {0};
    bt_list_add(&sources, address);
    BT_FOR_EACH (LLVMValueRef, source, sources)
        for (unsigned i = 0; LLVMIsAInstruction(source) && i < bt_operand_count(source); i++)
            bt_list_add_once(&sources, LLVMGetOperand(source, i));
    for (unsigned d = 0; d < 3; d++)
        if (bt_list_has(&sources, bt_param(k, BT_ITEM_GLOBAL_ID + d)) ||
            bt_list_has(&sources, bt_param(k, BT_ITEM_GROUP_ID + d)))
            return false;
    return true;
}

static bool adds_up(const struct bt_kernel *k, const struct bt_shapes *shapes, LLVMValueRef address)
{
    return bt_shape_of(shapes, address).certainty == BT_VARYING ||
           (!bt_is_uniform(shapes, address) && is_same_in_each_group(k, address));
}

static struct bt_list scattered_additions_to(const struct bt_kernel *k, unsigned arg)
{
    struct bt_kernel trial = bt_trial_copy(k);
    trial.cpu->lanes = BT_MIN_LANES;
    bt_canonicalise_flow(k->machine, k->item);
    const struct bt_shapes *shapes = bt_item_shapes(&trial, k->item, false);
    struct bt_list additions = additions_to(k, arg), scattered = {0};
    bool order_matters = can_see_order(k);
    BT_FOR_EACH (LLVMValueRef, addition, additions)
        if (adds_up(k, shapes, bt_address_of(addition)) &&
            (!order_matters || LLVMGetOrdering(addition) == LLVMAtomicOrderingMonotonic))
            bt_list_add(&scattered, addition);
    return scattered;
}

static void privatise(struct bt_kernel *k, LLVMValueRef addition, unsigned arg,
                      uint64_t copy_offset)
{
    LLVMBuilderRef b = k->b;
    LLVMBasicBlockRef rest = bt_open_gap(b, addition);
    LLVMBasicBlockRef near = bt_new_block(b, "copy"), far = bt_new_block(b, "");
    LLVMValueRef address = bt_address_of(addition), amount = LLVMGetOperand(addition, 1);
    LLVMValueRef buffer = bt_param(k, BT_PARAM_ARGS + arg);
    LLVMValueRef offset = LLVMBuildSub(b, LLVMBuildPtrToInt(b, address, bt_int_type(b, 64), ""),
                                       LLVMBuildPtrToInt(b, buffer, bt_int_type(b, 64), ""), "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, offset, bt_i64(b, BT_PRIVATISED_BYTES), ""),
                    near, far);

    LLVMPositionBuilderAtEnd(b, near);
    LLVMValueRef copy = bt_offset(b, bt_param(k, BT_PARAM_LOCALS), bt_i64(b, copy_offset));
    LLVMBuildAtomicRMW(b, LLVMGetAtomicRMWBinOp(addition), bt_offset(b, copy, offset), amount,
                       LLVMAtomicOrderingMonotonic, false);
    LLVMBuildBr(b, rest);

    LLVMPositionBuilderAtEnd(b, far);
    LLVMInstructionRemoveFromParent(addition);
    LLVMInsertIntoBuilder(b, addition);
    LLVMBuildBr(b, rest);
}

void bt_privatise_atomics(struct bt_kernel *k)
{
    if (!(k->variant->flags & BT_VARIANT_DISJOINT))
        return;
    for (unsigned arg = 0; arg < k->arg_count && k->cpu->private_copies.count < MAX_PRIVATISED;
         arg++) {
        if (additions_to(k, arg).count == 0)
            continue;
        struct bt_list additions = scattered_additions_to(k, arg);
        if (additions.count == 0)
            continue;
        struct bt_private_copy *copy = BT_NEW(struct bt_private_copy, 1);
        *copy = (struct bt_private_copy){
            LLVMTypeOf(additions.items[0]), k->arg_offsets[arg],
            bt_reserve(&k->local_bytes, BT_PRIVATISED_BYTES, BT_CACHE_LINE)};
        bt_list_add(&k->cpu->private_copies, copy);
        bt_remark_at(k, additions.items[0], "each worker privatises its atomic additions to %s",
                     k->names[arg] ? k->names[arg] : "a buffer");
        BT_FOR_EACH (LLVMValueRef, addition, additions)
            privatise(k, addition, arg, copy->offset);
    }
    if (k->cpu->private_copies.count == 0)
        return;
    bt_annotate_aliasing(k, k->item);
    bt_run_function_passes(k->machine, k->item, "instcombine<no-verify-fixpoint>,simplifycfg");
}
