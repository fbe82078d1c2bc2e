/* A way to vectorise the item function, and what it is thought to gain. */
#pragma once

#include "compiler/cpu/analysis/cost.h"
#include "compiler/cpu/analysis/cpu_kernel.h"

struct bt_plan {
    unsigned axis, lanes, max_lanes;
    bool is_linear, is_aos;
    struct bt_estimate vector;
    double gain; /* over the scalar path; 0 if groups are too small */
};

/* The best with its lanes along that dimension, of at most one register. Changes nothing. */
struct bt_plan bt_plan_along(const struct bt_kernel *k, unsigned axis);

void bt_adopt_plan(struct bt_kernel *k, const struct bt_plan *plan);
