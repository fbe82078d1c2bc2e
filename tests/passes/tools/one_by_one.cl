// A printed module holds all that the next pass needs: run one by one, the passes give the kernel
// the description and the atomics that they give it together.
// RUN: options="--cpu=x86-64-v3 --local-size=64 -baton-vector -g"
// RUN: ir=$(baton-cc %s $options --print-after=place-program-data)
// RUN: for pass in $(baton-cc --list-passes | awk '/^  [a-z]/ { print $1 }' | tail -n +2); do \
// RUN:     ir=$(baton-cc - --cpu=x86-64-v3 --run-pass=$pass <<<"$ir") || exit 1; done
// RUN: (baton-cc %s $options --emit=ir && echo "$ir") | FileCheck %s
// CHECK: @bt_kernel = constant [[DESCRIPTION:.*]]
// CHECK: atomicrmw add ptr addrspace(1)
// CHECK: ; After export-entry
// CHECK: @bt_kernel = constant [[DESCRIPTION]]
// CHECK: atomicrmw add ptr addrspace(1)

typedef struct {
    int factor, term;
} line;

__attribute__((noinline)) int apply(line f, int x)
{
    return f.factor * x + f.term;
}

kernel void k(global int *bins, global const int *in, line f)
{
    local int tile[64];
    int own = apply(f, in[get_global_id(0)]);
    tile[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(bins + tile[63 - get_local_id(0)], own);
}
