/* The jobs of abi/protocol.h, for the server and the command line alike. */
#pragma once

#include "abi/protocol.h"
#include "compiler/lower/job.h"

/* Starts as {0}. The fields are those of a struct bt_response. */
struct bt_results {
    struct bt_buffer output, log, description, dependencies;
};

/* `form` is what BT_JOB_GENERATE is to make. */
bool bt_run_job(const struct bt_request *request, enum bt_output form, struct bt_results *results);

void bt_results_free(struct bt_results *results);

/* If LLVM cannot go on with a job, `report` gets its log, and the process then exits. */
void bt_on_fatal_error(void (*report)(const struct bt_buffer *log));
