// An image's format is a constant where the launch gave it, as the edit of the state does here.
// RUN: baton-cc %s --print-after=inline \
// RUN:     | sed '/"variant_args"/s/i64 0}/i64 4242}/' \
// RUN:     | baton-cc - --run-pass=lower-primitives | FileCheck %s
// CHECK-LABEL: define {{.*}} @bt.item
// CHECK-NOT: load i32, ptr addrspace(2)
// CHECK: 4242

kernel void k(global int *out, read_only image2d_t image)
{
    size_t i = get_global_id(0);
    out[i] = get_image_channel_order(image);
}
