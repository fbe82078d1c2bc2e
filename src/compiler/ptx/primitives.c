/* Replaces the primitives that are left with the GPU's instructions. A sub-group is a warp, or an
 * aligned part of one.
 *
 *   before:  __bt_barrier();  __bt_shuffle(%v, %lane)
 *   after:   bar.sync 0;      shfl.sync.idx(activemask, %v, %lane)
 */
#include "compiler/ptx/passes.h"

#include <stdio.h>
#include <string.h>

static LLVMValueRef active_lanes(LLVMBuilderRef b)
{
    return bt_intrinsic(b, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
}

static LLVMValueRef first_lane(const struct bt_kernel *k)
{
    return LLVMBuildAnd(k->b, bt_read_register(k->b, "laneid"),
                        bt_i32(k->b, BT_WARP_SIZE - bt_sub_group_size(k)), "");
}

static LLVMValueRef low_lanes(const struct bt_kernel *k)
{
    return bt_i32(k->b, UINT32_MAX >> (BT_WARP_SIZE - bt_sub_group_size(k)));
}

static LLVMValueRef ballot(const struct bt_kernel *k, LLVMValueRef vote)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef votes =
        bt_intrinsic(b, "llvm.nvvm.vote.ballot.sync", NULL, 0, BT_VALUES(active_lanes(b), vote));
    votes = LLVMBuildAnd(b, LLVMBuildLShr(b, votes, first_lane(k), ""), low_lanes(k), "");
    return LLVMBuildZExt(b, votes, bt_int_type(b, 64), "");
}

static LLVMValueRef shuffle(const struct bt_kernel *k, LLVMValueRef value, LLVMValueRef lane)
{
    /* The bits of a lane's number that stay, and the highest lane. */
    unsigned segments = (BT_WARP_SIZE - bt_sub_group_size(k)) << 8 | (BT_WARP_SIZE - 1);
    return bt_intrinsic(k->b, "llvm.nvvm.shfl.sync.idx.i32", NULL, 0,
                        BT_VALUES(active_lanes(k->b), value, lane, bt_i32(k->b, segments)));
}

/* Such as __bt_gpu_sin_ftz, which is sin.approx.ftz.f32. */
static LLVMValueRef approximation(LLVMBuilderRef b, LLVMValueRef call)
{
    const char *name = bt_name(LLVMGetCalledValue(call)) + strlen(BT_GPU_INSTRUCTION);
    LLVMValueRef x = LLVMGetOperand(call, 0);
    bool is_overloaded = strncmp(name, "ex2", 3) == 0;
    char intrinsic[64];
    snprintf(intrinsic, sizeof intrinsic, "llvm.nvvm.%.*s.approx%s%s", (int)strcspn(name, "_"),
             name, strchr(name, '_') ? ".ftz" : "", is_overloaded ? "" : ".f");
    return bt_intrinsic(b, intrinsic, (LLVMTypeRef[]){LLVMTypeOf(x)}, is_overloaded, BT_VALUES(x));
}

/* NULL for a call that stays. */
static LLVMValueRef lower(const struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef first = LLVMGetOperand(call, 0);
    if (bt_calls(call, BT_BARRIER))
        return bt_intrinsic(b, BT_GPU_BARRIER, NULL, 0, BT_VALUES(bt_i32(b, 0)));
    if (bt_calls(call, "__bt_lockstep"))
        return bt_intrinsic(b, "llvm.nvvm.bar.warp.sync", NULL, 0,
                            BT_VALUES(LLVMBuildShl(b, low_lanes(k), first_lane(k), "")));
    if (bt_calls(call, "__bt_ballot"))
        return ballot(k, first);
    if (bt_calls(call, "__bt_shuffle"))
        return shuffle(k, first, LLVMGetOperand(call, 1));
    if (bt_calls(call, "__bt_rsqrt_estimate"))
        return bt_intrinsic(b, "llvm.nvvm.rsqrt.approx.ftz.f", NULL, 0, BT_VALUES(first));
    if (bt_calls(call, "__bt_recip_estimate"))
        return bt_intrinsic(b, "llvm.nvvm.rcp.approx.ftz.f", NULL, 0, BT_VALUES(first));
    if (bt_calls(call, BT_GPU_INSTRUCTION "rsqrt_double"))
        return bt_intrinsic(b, "llvm.nvvm.rsqrt.approx.d", NULL, 0, BT_VALUES(first));
    if (bt_calls(call, BT_GPU_INSTRUCTION "recip_double"))
        return bt_intrinsic(b, "llvm.nvvm.rcp.approx.ftz.d", NULL, 0, BT_VALUES(first));
    if (bt_calls(call, BT_GPU_INSTRUCTION "divide"))
        return bt_intrinsic(b, "llvm.nvvm.div.full", NULL, 0,
                            BT_VALUES(first, LLVMGetOperand(call, 1)));
    if (bt_calls(call, BT_GPU_TEXTURE)) /* see textures.c */
        return NULL;
    return bt_calls(call, BT_GPU_INSTRUCTION) ? approximation(b, call) : NULL;
}

void bt_lower_gpu_primitives(struct bt_kernel *k)
{
    if (bt_sub_group_size(k) > BT_WARP_SIZE) {
        bt_buffer_printf(k->log, "error: a GPU's sub-groups have at most %d work-items, not %u\n",
                         BT_WARP_SIZE, bt_sub_group_size(k));
        k->has_failed = true;
        return;
    }
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMPositionBuilderBefore(k->b, inst);
            LLVMValueRef lowered = LLVMIsACallInst(inst) ? lower(k, inst) : NULL;
            if (lowered)
                bt_replace(inst, lowered);
        }
    }
}
