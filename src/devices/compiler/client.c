#include "devices/compiler/client.h"

#include "abi/dependencies.h"
#include "devices/compiler/background.h"
#include "devices/compiler/cache.h"
#include "devices/compiler/process.h"
#include "os/clock.h"

bt_job_observer_fn *bt_job_observer;

static cl_int ask_process(struct bt_span request, const atomic_bool *is_abandoned,
                          struct bt_answer *answer, struct bt_buffer *log)
{
    bt_buffer_free(&answer->storage);
    /* One more than the background can occupy, so that it never holds up a blocking build. */
    cl_int err =
        bt_exchange(request, bt_background_limit() + 1, is_abandoned, &answer->storage, log);
    if (err == CL_SUCCESS &&
        !bt_read_response(bt_buffer_span(&answer->storage), &answer->response)) {
        bt_buffer_printf(log, "error: the compiler's answer is malformed\n");
        return CL_BUILD_PROGRAM_FAILURE;
    }
    return err;
}

static cl_int find_answer(struct bt_span request, struct bt_hash key,
                          const atomic_bool *is_abandoned, struct bt_answer *answer,
                          struct bt_buffer *log)
{
    struct bt_response *response = &answer->response;
    bool has_cache = bt_cache_locate(key, &answer->path);
    if (has_cache && bt_cache_read(answer->path.data, key, &answer->storage, response) &&
        bt_dependencies_hold(response->dependencies)) {
        answer->was_cached = true;
        return CL_SUCCESS;
    }

    cl_int err = ask_process(request, is_abandoned, answer, log);
    if (err != CL_SUCCESS || !response->succeeded || !has_cache ||
        !bt_cache_write(answer->path.data, key, response))
        bt_buffer_free(&answer->path);
    return err;
}

/* Returns the key of its answer. */
static struct bt_hash write_request(const struct bt_device *device, struct bt_request request,
                                    struct bt_buffer *wire)
{
    device->kind->programs->name_target(device, &request);
    request.absent_features = bt_features_named(device->kind->absent_features);
    size_t decisive = bt_write_request(wire, &request);
    return bt_hash_more(bt_compiler_identity(),
                        (struct bt_span){wire->data, wire->failed ? 0 : decisive});
}

cl_int bt_ask_compiler(const struct bt_device *device, const struct bt_request *request,
                       const atomic_bool *is_abandoned, struct bt_answer *answer,
                       struct bt_buffer *log)
{
    *answer = (struct bt_answer){0};
    uint64_t began = bt_now();
    struct bt_buffer wire = {0};
    struct bt_hash key = write_request(device, *request, &wire);
    cl_int err = wire.failed ? CL_OUT_OF_HOST_MEMORY
                             : find_answer(bt_buffer_span(&wire), key, is_abandoned, answer, log);
    bt_buffer_free(&wire);
    if (err == CL_SUCCESS) {
        bt_buffer_append(log, answer->response.log.data, answer->response.log.size);
        err = answer->response.succeeded ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
    }
    if (bt_job_observer)
        bt_job_observer(request, began, answer->was_cached, err);
    return err;
}

void bt_answer_free(struct bt_answer *answer)
{
    bt_buffer_free(&answer->storage);
    bt_buffer_free(&answer->path);
}

static struct bt_request about_kernel(enum bt_job_kind job, const char *kernel,
                                      struct bt_span variant, struct bt_input *binary)
{
    return (struct bt_request){
        .job = job, .kernel = kernel, .variant = variant, .input_count = 1, .inputs = binary};
}

cl_int bt_ask_about_kernel(const struct bt_executable *executable, enum bt_job_kind job,
                           const char *kernel, struct bt_span variant,
                           const atomic_bool *is_abandoned, struct bt_answer *answer,
                           struct bt_buffer *log)
{
    struct bt_input binary = {.bytes = executable->binary};
    struct bt_request request = about_kernel(job, kernel, variant, &binary);
    return bt_ask_compiler(executable->device, &request, is_abandoned, answer, log);
}

bool bt_locate_code(const struct bt_executable *executable, const char *kernel,
                    struct bt_span variant, struct bt_buffer *path)
{
    struct bt_input binary = {.bytes = executable->binary};
    struct bt_buffer wire = {0};
    struct bt_hash key = write_request(
        executable->device, about_kernel(BT_JOB_GENERATE, kernel, variant, &binary), &wire);
    bool is_found = !wire.failed && bt_cache_locate(key, path);
    bt_buffer_free(&wire);
    return is_found;
}
