#include "devices/cpu/code/codegen.h"

#include "devices/compiler/background.h"
#include "devices/compiler/client.h"

#include <stdlib.h>
#include <string.h>

static cl_int generate(const struct bt_executable *executable, const char *kernel,
                       struct bt_span variant, const atomic_bool *is_abandoned,
                       struct bt_code *code, struct bt_buffer *log)
{
    struct bt_answer answer;
    cl_int err = bt_ask_about_kernel(executable, BT_JOB_GENERATE, kernel, variant, is_abandoned,
                                     &answer, log);
    if (err == CL_SUCCESS && !bt_cpu_load(code, answer.response.output, answer.path.data, log))
        err = log->failed ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    bt_answer_free(&answer);
    return err;
}

/* Needs BT_KERNEL_STACK_SIZE of the caller's stack. Returns false if memory ran out. */
static bool run_initialiser(const struct bt_kernel_code *entry, void *program_data, size_t size)
{
    static const atomic_int never;
    struct bt_launch launch = {.global_size = {1, 1, 1},
                               .group_count = {1, 1, 1},
                               .local_size = {1, 1, 1},
                               .work_dim = 1,
                               .program_data = program_data};
    size_t scratch_size = bt_round_up(bt_scratch_size(entry, &launch) + 1, BT_MAX_ALIGNMENT);
    void *scratch = aligned_alloc(BT_MAX_ALIGNMENT, scratch_size);
    if (!scratch)
        return false;

    memset(program_data, 0, size);
    entry->run(NULL, &launch, 0, 1, scratch, &never);
    free(scratch);
    return true;
}

/* Several threads may each generate the initialiser, and only one runs it. */
static cl_int initialise_data(const struct bt_executable *executable, struct bt_buffer *log)
{
    struct bt_cpu_program *program = executable->code;
    if (!program->data.address || bt_entry_of(&program->initialiser))
        return CL_SUCCESS;

    struct bt_code code = {0};
    cl_int err =
        generate(executable, BT_PROGRAM_INITIALISER, (struct bt_span){0}, NULL, &code, log);

    bt_lock_programs();
    if (err == CL_SUCCESS && !bt_entry_of(&program->initialiser)) {
        if (run_initialiser(code.entry, program->data.address,
                            executable->description.data_bytes)) {
            program->initialiser.library = code.library;
            atomic_store(&program->initialiser.entry, code.entry);
            code.library = (struct bt_library){0};
        } else {
            err = CL_OUT_OF_HOST_MEMORY;
        }
    }
    bt_unlock_programs();
    bt_cpu_unload(&code);
    return err;
}

cl_int bt_cpu_generate(const struct bt_routine *routine, const struct bt_launch_shape *shape,
                       const uint32_t *known, const atomic_bool *is_abandoned, struct bt_code *code)
{
    const struct bt_executable *executable = routine->executable;
    const struct bt_kernel_info *info = routine->info;
    struct bt_variant head = {.flags = shape->flags | executable->variant_flags,
                              .arg_count = info->arg_count};
    memcpy(head.local_size, shape->local_size, sizeof head.local_size);

    struct bt_buffer variant = {0}, log = {0};
    bt_buffer_append(&variant, &head, sizeof head);
    bt_buffer_append(&variant, known, info->arg_count * sizeof *known);

    cl_int err = variant.failed ? CL_OUT_OF_HOST_MEMORY : initialise_data(executable, &log);
    if (err == CL_SUCCESS)
        err = generate(executable, info->name, bt_buffer_span(&variant), is_abandoned, code, &log);
    if (err != CL_SUCCESS && !*is_abandoned)
        executable->owner->report(routine, err, &log);
    bt_buffer_free(&variant);
    bt_buffer_free(&log);
    return err;
}
