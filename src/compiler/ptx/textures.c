/* Gives the reads of textures their instruction.
 *
 *   before:  %c = call <4 x float> @__bt_gpu_texture(%texture, %x, %y)
 *   after:   tex.2d.v4.f32.f32 {%c}, [%texture, {%x, %y}];
 *
 * It comes late, since other passes know a pure function better than assembly. LLVM's intrinsic
 * takes only a handle that is a parameter by itself.
 */
#include "compiler/ptx/passes.h"

#define READ(type) "tex.2d.v4.f32." type " {$0, $1, $2, $3}, [$4, {$5, $6}];"

static void lower(LLVMBuilderRef b, LLVMValueRef call)
{
    LLVMValueRef args[3], channels[4];
    for (unsigned i = 0; i < BT_COUNT(args); i++)
        args[i] = LLVMGetOperand(call, i);
    LLVMTypeRef real = bt_scalar_type(LLVMTypeOf(call));
    LLVMTypeRef result =
        LLVMStructTypeInContext(LLVMGetTypeContext(real), BT_TYPES(real, real, real, real), false);
    bool filters = LLVMTypeOf(args[1]) == real;

    LLVMPositionBuilderBefore(b, call);
    LLVMValueRef colour = bt_compute_in_assembly(
        b, result, filters ? READ("f32") : READ("s32"),
        filters ? "=f,=f,=f,=f,l,f,f" : "=f,=f,=f,=f,l,r,r", args, BT_COUNT(args));
    bt_split_parts(b, colour, channels);
    bt_replace(call, bt_join_parts(b, LLVMTypeOf(call), channels));
}

void bt_lower_textures(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        BT_FOR_CODE (inst, function)
            if (bt_calls(inst, BT_GPU_TEXTURE))
                lower(k->b, inst);
}
