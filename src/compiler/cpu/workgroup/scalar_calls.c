/* Lowers the calls that had to stay recognisable until the vectoriser was done.
 *
 *   before:  call @__bt_rsqrt_estimate(%x);  call @printf(...)
 *   after:   the processor's instruction;    launch->print(...)
 */
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/cpu/workgroup/printf.h"
#include "compiler/cpu/x86/intrinsics.h"
#include "compiler/lower/printf.h"

void bt_lower_scalar_calls(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            LLVMPositionBuilderBefore(k->b, inst);
            if (bt_is_estimate(inst))
                bt_replace(inst,
                           bt_x86_estimate(k->cpu->target, k->b, inst, LLVMGetOperand(inst, 0)));
            else if (bt_is_printf(inst))
                bt_lower_printf(k, inst);
        }
    }
}
