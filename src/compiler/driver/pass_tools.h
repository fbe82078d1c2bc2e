/* The command line's tools for working on passes. They exit if they fail. */
#pragma once

#include "abi/protocol.h"
#include "compiler/lower/job.h"

void bt_list_passes(enum bt_target_kind target);

/* These return `name`, if it is that of a pass, or of an optimisation. */
const char *bt_check_pass_name(enum bt_target_kind target, const char *name);
const char *bt_check_optimisation_name(enum bt_target_kind target, const char *name);

/* Runs `job->only_pass` on IR in text form. */
void bt_run_pass_on_text(enum bt_target_kind target, const char *file_name, struct bt_span text,
                         const struct bt_generate_job *job, struct bt_buffer *output);
