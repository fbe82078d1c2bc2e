// RUN: baton-cc %s --print-after=all | FileCheck %s
// CHECK: ; After place-program-data
// CHECK: call {{.*}} @_Z13get_global_idj
// CHECK: ; After link-builtins
// CHECK: define {{.*}} @_Z13get_global_idj
// CHECK: ; After export-entry
// CHECK: @bt_kernel

// Printing leaves nothing behind in the code.
// RUN: baton-cc %s --emit=ir --print-after=vectorise | FileCheck %s --check-prefix=BOTH
// BOTH: !bt.state
// BOTH: @bt_kernel
// BOTH-NOT: !bt.state

kernel void k(global int *out)
{
    out[get_global_id(0)] = 1;
}
