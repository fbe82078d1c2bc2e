#include "devices/cpu/code/codegen.h"

#include "devices/cpu/code/history.h"

#include <stdlib.h>
#include <string.h>

/* Frees the answer. */
static cl_int load(cl_int err, struct bt_answer *answer, struct bt_code *code,
                   struct bt_buffer *log)
{
    if (err == CL_SUCCESS && !bt_cpu_load(code, answer->response.output, answer->path.data, log))
        err = log->failed ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    bt_answer_free(answer);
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

static bool needs_values(const struct bt_cpu_program *program)
{
    bt_lock_programs();
    bool needs = program->data.address && !program->initialiser.entry;
    bt_unlock_programs();
    return needs;
}

/* Several threads may each generate the initialiser, and only one runs it. */
static cl_int initialise_data(const struct bt_executable *executable, struct bt_buffer *log)
{
    struct bt_cpu_program *program = executable->code;
    struct bt_answer answer;
    struct bt_code code = {0};
    cl_int err = bt_ask_about_kernel(executable, BT_JOB_GENERATE, BT_PROGRAM_INITIALISER,
                                     (struct bt_span){0}, NULL, &answer, log);
    err = load(err, &answer, &code, log);

    bt_lock_programs();
    if (err == CL_SUCCESS && !program->initialiser.entry) {
        if (run_initialiser(code.entry, program->data.address,
                            executable->description.data_bytes)) {
            program->initialiser = code;
            code = (struct bt_code){0};
        } else {
            err = CL_OUT_OF_HOST_MEMORY;
        }
    }
    bt_unlock_programs();
    bt_cpu_unload(&code);
    return err;
}

static void generate(struct bt_code_variant *variant)
{
    const struct bt_executable *executable = variant->routine->executable;
    struct bt_code *code = malloc(sizeof *code);
    struct bt_buffer log = {0};
    struct bt_answer answer;
    cl_int err = code ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (err == CL_SUCCESS && needs_values(executable->code))
        err = initialise_data(executable, &log);
    if (err == CL_SUCCESS)
        err = load(bt_ask_for_variant(variant, 0, &answer, &log), &answer, code, &log);
    if (err == CL_SUCCESS) {
        variant->library = code;
        variant->code = code->entry;
    } else {
        free(code);
    }
    bt_note_generated(variant, err == CL_SUCCESS);
    bt_variant_generated(variant, err, &log);
    bt_buffer_free(&log);
}

static void unload(struct bt_code_variant *variant)
{
    bt_cpu_unload(variant->library);
    free(variant->library);
}

const struct bt_code_ops bt_cpu_code_ops = {.generate = generate, .unload = unload};
