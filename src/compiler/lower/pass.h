/* Runs a target's list of passes on a kernel. */
#pragma once

#include "compiler/lower/job.h"
#include "compiler/lower/state.h"

enum bt_pass_kind {
    BT_REQUIRED,
    BT_OPTIMISATION, /* it can be skipped, and has a test in tests/passes that then fails */
    BT_PART,         /* an optimisation within the pass above, whose code asks bt_is_skipped() */
    BT_STAGE,        /* a heading: what the passes below work on */
};

/* A row of a pipeline. The list ends with one that has no name. */
struct bt_pass {
    const char *name;
    enum bt_pass_kind kind;

    /* A pass has one of these. */
    void (*run)(struct bt_kernel *k);
    void (*run_on_each)(struct bt_kernel *k, LLVMValueRef function); /* of bt_item_functions() */
    const char *llvm; /* LLVM's passes, named as for `opt` */

    /* Whether the pass applies, or the kernel has reached the stage. NULL for always. */
    bool (*when)(const struct bt_kernel *k);
};

struct bt_pipeline {
    const struct bt_pass *passes;
    bt_transfer_fn *transfer_state;
};

/* NULL if there is no such pass or part. */
const struct bt_pass *bt_find_pass(const struct bt_pass *passes, const char *name);

/* These fail with an error in the kernel's log. The second takes the kernel's state from its
 * module, and appends both to `output` afterwards. */
bool bt_run_pipeline(const struct bt_pipeline *pipeline, struct bt_kernel *k);
bool bt_run_one_pass(const struct bt_pipeline *pipeline, const char *name, struct bt_kernel *k,
                     struct bt_buffer *output);

/* A pass: fails the kernel if its IR is not valid. */
void bt_verify(struct bt_kernel *k);
