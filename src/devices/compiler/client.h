/* Asking the compiler: from the cache if the answer is there, and otherwise from baton-cc. */
#pragma once

#include "abi/protocol.h"
#include "devices/program.h"

struct bt_answer {
    struct bt_response response; /* points into `storage` */
    struct bt_buffer storage;
    struct bt_buffer path; /* of a file that starts with the output; may be empty */
    bool was_cached;
};

/* Blocks. Whatever the compiler refuses, or dies of, is CL_BUILD_PROGRAM_FAILURE. Its diagnostics
 * are appended to `log`. The caller frees `answer` after a failure too. `is_abandoned` is as for
 * bt_exchange(). */
cl_int bt_ask_compiler(const struct bt_device *device, const struct bt_request *request,
                       const atomic_bool *is_abandoned, struct bt_answer *answer,
                       struct bt_buffer *log);

/* The same, to generate or to explain one kernel. */
cl_int bt_ask_about_kernel(const struct bt_executable *executable, enum bt_job_kind job,
                           const char *kernel, struct bt_span variant,
                           const atomic_bool *is_abandoned, struct bt_answer *answer,
                           struct bt_buffer *log);

/* As bt_cache_locate(), for the answer to a request to generate. */
bool bt_locate_code(const struct bt_executable *executable, const char *kernel,
                    struct bt_span variant, struct bt_buffer *path);

void bt_answer_free(struct bt_answer *answer);

/* Told of each job that the calling thread has been waiting for since `began`. NULL, or set before
 * there is any. */
typedef void bt_job_observer_fn(const struct bt_request *request, uint64_t began, bool was_cached,
                                cl_int result);
extern bt_job_observer_fn *bt_job_observer;
