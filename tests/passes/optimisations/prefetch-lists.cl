// The values and the columns are prefetched before the loop, and what they index is not.
// RUN: baton-cc %s --scalar --local-size=64 --print-after=prefetch-lists | FileCheck %s
// RUN: baton-cc %s -DPOINTERS --scalar --local-size=64 --print-after=prefetch-lists | FileCheck %s
// CHECK-COUNT-2: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch

kernel void k(global float *y, global const int *start, global const int *columns,
              global const float *values, global const float *x)
{
    int row = get_global_id(0);
    float sum = 0;
#ifdef POINTERS
    values += start[row];
    columns += start[row];
    for (int left = start[row + 1] - start[row]; left > 0; left--)
        sum += *values++ * x[*columns++];
#else
    for (int e = start[row]; e < start[row + 1]; e++)
        sum += values[e] * x[columns[e]];
#endif
    y[row] = sum;
}
