/* Gives the reads of textures their instruction.
 *
 *   before:  %c = call <4 x float> @__bt_gpu_texture(%texture, %x, %y)
 *   after:   tex.2d.v4.f32.f32 {%c}, [%texture, {%x, %y}];
 *
 * It comes late, since other passes know a pure function better than assembly. LLVM's intrinsic
 * takes only a handle that is a parameter by itself.
 */
#include "compiler/ptx/passes.h"

static const char text[] = "tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];";
static const char constraints[] = "=f,=f,=f,=f,l,f,f";

static void lower(LLVMBuilderRef b, LLVMValueRef call)
{
    LLVMValueRef args[3], channels[4];
    for (unsigned i = 0; i < BT_COUNT(args); i++)
        args[i] = LLVMGetOperand(call, i);
    LLVMTypeRef real = LLVMTypeOf(args[1]);
    LLVMTypeRef result =
        LLVMStructTypeInContext(LLVMGetTypeContext(real), BT_TYPES(real, real, real, real), false);

    LLVMPositionBuilderBefore(b, call);
    bt_split_parts(b, bt_compute_in_assembly(b, result, text, constraints, args, BT_COUNT(args)), channels);
    bt_replace(call, bt_join_parts(b, LLVMTypeOf(call), channels));
}

void bt_lower_textures(struct bt_kernel *k)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(k->module, BT_GPU_TEXTURE);
    if (!primitive)
        return;
    struct bt_list calls = bt_calls_of(primitive);
    BT_FOR_EACH (LLVMValueRef, call, calls)
        lower(k->b, call);
    LLVMDeleteFunction(primitive);
}
