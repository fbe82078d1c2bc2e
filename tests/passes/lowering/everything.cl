// The IR stays valid through every pass, for the parts of the language that need passes of their
// own, and with each option that changes the pipeline.
// RUN: for option in -w -g -cl-opt-disable "-g -cl-opt-disable" --local-size=24,2; do \
// RUN:     baton-cc %s -cl-std=CL3.0 --cpu=x86-64-v3 $option --emit=ir | FileCheck %s || exit 1; done
// RUN: baton-cc %s -cl-std=CL3.0 --kernel=waits --emit=object | grep -a bt_kernel >/dev/null
// CHECK-COUNT-3: @bt_kernel = constant

global int calls = 1;

int ways(int n)
{
    return n < 2 ? calls : ways(n - 1) + ways(n - 2);
}

kernel void recurses(global int *out)
{
    size_t i = get_global_id(0);
    out[i] = work_group_reduce_add(ways(out[i]));
    printf("%d\n", out[i]);
}

kernel void waits(global int *out, volatile global atomic_int *turn)
{
    while (atomic_load(turn) != get_sub_group_id())
        out[get_global_id(0)] += sub_group_reduce_add(ways(out[0]));
    atomic_store(turn, get_sub_group_id() + 1);
}

kernel void samples(write_only image2d_t out, read_only image2d_t in, sampler_t sampler)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, native_rsqrt(read_imagef(in, sampler, at)));
}
