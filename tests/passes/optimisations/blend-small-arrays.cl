// A small array stays in registers although the lanes index it differently.
// RUN: baton-cc %s --cpu=x86-64-v4 -baton-vector  --emit=ir | FileCheck %s
// CHECK-NOT: alloca {{.*}} x i8]
// CHECK: select <16 x i1>
// CHECK-NOT: gather

kernel void k(global int *out, global const int *in)
{
    size_t i = get_global_id(0);
    int a[4] = {in[i], in[i + 99], in[i + 999], 7};
    out[i] = a[out[i] & 3];
}

// On a GPU too, but not one that all threads index alike.
// RUN: baton-cc --gpu %s -DALIKE --emit=assembly | FileCheck %s --check-prefix=GPU
// GPU-LABEL: .entry cl$apart
// GPU-NOT: ld.local
// GPU-LABEL: .entry cl$alike
// GPU: ld.local
#ifdef ALIKE
#define REGISTERS(name, start)                                                                     \
    kernel void name(global int *out, constant int *code, int count)                               \
    {                                                                                              \
        int r[8];                                                                                  \
        for (int i = 0; i < 8; i++)                                                                \
            r[i] = get_global_id(0) + i;                                                           \
        for (int i = start; i < count; i++)                                                        \
            r[code[i] & 7] += r[code[i] >> 3 & 7];                                                 \
        out[get_global_id(0)] = r[0];                                                              \
    }
REGISTERS(apart, get_global_id(0))
REGISTERS(alike, 0)
#endif
