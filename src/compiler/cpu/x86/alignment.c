/* Lets buffers start anywhere. Applications pass host memory that is aligned to a float and read it
 * as float4, on which x86's aligned moves would fault; its unaligned ones are no slower.
 *
 *   before:  load <4 x float>, ptr addrspace(1) %p, align 16
 *   after:   load <4 x float>, ptr addrspace(1) %p, align 1
 */
#include "compiler/cpu/x86/passes.h"

void bt_drop_alignment(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (LLVMIsAMemIntrinsic(inst)) {
                bt_remove_attribute(inst, 1, "align");
                bt_remove_attribute(inst, 2, "align");
            } else if (bt_address_of(inst) && !LLVMIsAtomic(inst) &&
                       bt_space_of(bt_address_of(inst)) != BT_PRIVATE) {
                LLVMSetAlignment(inst, 1);
            }
        }
    }
}
