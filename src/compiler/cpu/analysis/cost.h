/* Rough figures by which to choose a kernel's width. Costs are in cycles of throughput. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

struct bt_estimate {
    double cost;           /* of one vector */
    double scattered_cost; /* the part of it that goes to gathers and scatters */
    double tile_cost;      /* the part of that for reading local memory in loops */
    double rows_cost;      /* the part of that which more lanes would only make worse */
    double shared_cost;    /* the part that loops spend once for all lanes */
    double scalar_penalty; /* for one work-item on its own, of accesses that suit only vectors */
    double registers;      /* vector registers in use at once, where the time is spent */
    unsigned length;       /* instructions that work on vectors */
    bool has_divergent_loop;
    bool has_recurrence; /* a loop's next iteration needs the last one's vector result */
};

struct bt_estimate bt_estimate_vector(const struct bt_subtarget *target,
                                      const struct bt_shapes *shapes);

/* Of one work-item. Requires: bt_canonicalise_flow(). */
double bt_estimate_scalar(const struct bt_subtarget *target, LLVMValueRef function);
