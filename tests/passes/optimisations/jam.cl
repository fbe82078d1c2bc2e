// A thread's work-items go side by side, and share what does not depend on their ids.
// RUN: baton-cc --gpu %s --local-size=64 --kernel=k --print-after=make-entry | FileCheck %s
// CHECK-LABEL: define {{.*}} @bt.items
// CHECK: load i16
// CHECK-NOT: load i16
// CHECK-COUNT-4: store i32

kernel void k(global int *out, global const short *scale)
{
    out[get_global_id(0)] *= *scale;
}

// Not where the data has them part again and again.
// RUN: baton-cc --gpu %s --local-size=64 --kernel=sort --explain --emit=assembly -o /dev/null 2>&1 \
// RUN:     | FileCheck %s --check-prefix=SORT
// SORT-NOT: side by side
kernel void sort(global uint *out, global const uint *in)
{
    uint sorted[16];
    for (int i = 0; i < 16; i++) {
        uint value = in[get_global_id(0) + i * 64];
        int place = i;
        for (; place && sorted[place - 1] > value; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    out[get_global_id(0)] = sorted[7];
}

// Under a test of bounds too, their loads come before their stores.
// RUN: baton-cc --gpu %s --local-size=64 --kernel=guarded --emit=assembly \
// RUN:     | FileCheck %s --check-prefix=GUARDED
// GUARDED: ld.global.nc
// GUARDED-NEXT: ld.global.nc
// GUARDED-NEXT: ld.global.nc
// GUARDED-NEXT: ld.global.nc
kernel void guarded(global float *out, global const float *in, int n)
{
    local float tile[64];
    int i = get_global_id(0);
    if (i < n)
        tile[get_local_id(0)] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[63 - get_local_id(0)];
}

// Where there is only a load to part over, nobody asks whether they agree.
// RUN: baton-cc --gpu %s --local-size=64 --kernel=border --print-after=make-entry \
// RUN:     | FileCheck %s --check-prefix=BORDER
// BORDER: and i1 false
kernel void border(global float *out, global const float *in, int n)
{
    int i = get_global_id(0);
    float sum = in[i];
    if (i < n)
        sum += in[i + 1];
    out[i] = sum;
}
