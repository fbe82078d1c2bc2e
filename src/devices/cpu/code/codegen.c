#include "devices/cpu/code/codegen.h"

#include "devices/compiler/client.h"
#include "util/settings.h"

#include <string.h>

enum { MAX_LATE_LOG = 64 << 10 };

static cl_int ask(const struct bt_module *module, enum bt_job_kind job, const char *kernel,
                  struct bt_span encoded, const atomic_bool *is_abandoned, struct bt_answer *answer,
                  struct bt_buffer *log)
{
    struct bt_input program = {.bytes = bt_buffer_span(&module->binary)};
    struct bt_request request = {.job = job,
                                 .kernel = kernel,
                                 .cpu = bt_settings()->cpu,
                                 .variant = encoded,
                                 .input_count = 1,
                                 .inputs = &program};
    return bt_ask_compiler(module->device, &request, is_abandoned, answer, log);
}

static cl_int generate(const struct bt_module *module, const char *kernel, struct bt_span encoded,
                       const atomic_bool *is_abandoned, struct bt_code *code, struct bt_buffer *log)
{
    struct bt_answer answer;
    cl_int err = ask(module, BT_JOB_GENERATE, kernel, encoded, is_abandoned, &answer, log);
    if (err == CL_SUCCESS &&
        !module->device->ops->kernels->load(code, answer.response.output, answer.path.data, log))
        err = log->failed ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    bt_answer_free(&answer);
    return err;
}

/* Several threads may each generate the initialiser, and only one runs it. */
static cl_int initialise_data(struct bt_module *module, struct bt_buffer *log)
{
    if (!module->data.address || atomic_load(&module->initialiser.entry))
        return CL_SUCCESS;

    const struct bt_kernel_ops *ops = module->device->ops->kernels;
    struct bt_code code = {0};
    cl_int err = generate(module, BT_PROGRAM_INITIALISER, (struct bt_span){0}, NULL, &code, log);

    bt_lock_programs();
    if (err == CL_SUCCESS && !atomic_load(&module->initialiser.entry)) {
        if (ops->initialise(&code, module->data.address, module->description.data_bytes)) {
            module->initialiser.library = code.library;
            atomic_store(&module->initialiser.entry, atomic_load(&code.entry));
            code.library = (struct bt_library){0};
        } else {
            err = CL_OUT_OF_HOST_MEMORY;
        }
    }
    bt_unlock_programs();
    ops->unload(&code);
    return err;
}

static void report(const struct bt_routine *routine, cl_int err, const struct bt_buffer *log)
{
    struct bt_module *module = routine->module;
    const char *name = routine->info->name, *reason = log->size ? log->data : "out of memory\n";

    bt_lock_programs();
    if (module->late_log.size < MAX_LATE_LOG)
        bt_buffer_printf(&module->late_log, "while generating kernel '%s':\n%s", name, reason);
    cl_context context = module->context;
    if (context)
        bt_retain_internal(context);
    bt_unlock_programs();

    bt_fail(context, err, "no code for kernel %s: %.*s", name, (int)strcspn(reason, "\n"), reason);
    if (context)
        bt_release_internal(context);
}

cl_int bt_generate_variant(struct bt_code_variant *variant)
{
    struct bt_module *module = variant->routine->module;
    const struct bt_kernel_info *info = variant->routine->info;
    struct bt_variant head = {.flags = variant->shape.flags | module->variant_flags,
                              .arg_count = info->arg_count};
    memcpy(head.local_size, variant->shape.local_size, sizeof head.local_size);

    struct bt_buffer encoded = {0}, log = {0};
    bt_buffer_append(&encoded, &head, sizeof head);
    bt_buffer_append(&encoded, variant->known, info->arg_count * sizeof *variant->known);

    cl_int err = encoded.failed ? CL_OUT_OF_HOST_MEMORY : initialise_data(module, &log);
    if (err == CL_SUCCESS)
        err = generate(module, info->name, bt_buffer_span(&encoded), &variant->is_abandoned,
                       &variant->code, &log);
    if (err != CL_SUCCESS && !variant->is_abandoned)
        report(variant->routine, err, &log);
    bt_buffer_free(&encoded);
    bt_buffer_free(&log);
    return err;
}

cl_int bt_explain_module(const struct bt_module *module, struct bt_buffer *log)
{
    struct bt_variant encoded = {.flags = module->variant_flags};
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; i < module->description.kernel_count && err == CL_SUCCESS; i++) {
        struct bt_answer answer;
        err = ask(module, BT_JOB_EXPLAIN, module->description.kernels[i].name,
                  (struct bt_span){(const char *)&encoded, sizeof encoded}, NULL, &answer, log);
        bt_answer_free(&answer);
    }
    return err;
}
