/* Functions of the host that stand in for the kernels of some workloads. */
#pragma once

#include "../kernels/workloads.h"

/* A kernel's argument. */
typedef union {
    void *data;
    int integer;
    float real;
} Value;

typedef struct {
    const char *kernel;
    void (*run)(const Value *args, Range global); /* does the whole range */
} Function;

/* Defined beside `workloads`. The last has no name. */
extern const Function functions[];
