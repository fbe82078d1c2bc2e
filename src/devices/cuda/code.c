/* The driver compiles PTX on a background thread, and then loading the result is an exclusive job.
 */
#include "devices/cuda/code.h"

#include "devices/cuda/memory.h"
#include "os/fork.h"

#include <stdlib.h>
#include <string.h>

enum { DRIVER_LOG_SIZE = 4096 };

struct bt_gpu_module {
    struct bt_gpu_function function;
    struct bt_gpu *gpu;
    struct bt_buffer image; /* until it is loaded */
    bt_cu_module handle;
    struct bt_exclusive_job unloading;
};

struct generation {
    struct bt_exclusive_job loading;
    struct bt_code_variant *variant;
    struct bt_gpu_module *module, *initialiser; /* NULL once they have another owner */
    struct bt_buffer log;
    cl_int status;
};

static cl_int check(struct bt_gpu *gpu, bt_cu_result result, const char *what,
                    struct bt_buffer *log)
{
    if (result != BT_CU_SUCCESS)
        bt_buffer_printf(log, "error: the GPU cannot %s: %s\n", what, bt_cu_name(result));
    return bt_gpu_check(gpu, result, what);
}

static cl_int enter(struct bt_gpu *gpu, struct bt_buffer *log)
{
    if (bt_gpu_enter(gpu))
        return CL_SUCCESS;
    bt_buffer_printf(log, "error: %s\n", bt_gpu_failure(gpu) ?: "the GPU's context is gone");
    return CL_OUT_OF_RESOURCES;
}

/* ---- A module's life ---- */

static void unload_now(struct bt_exclusive_job *job)
{
    struct bt_gpu_module *module = BT_CONTAINER_OF(job, struct bt_gpu_module, unloading);
    if (!bt_gpu_enter(module->gpu))
        return;
    module->gpu->unloads++;
    bt_gpu_check(module->gpu, bt_cu.module_unload(module->handle), "unload code");
    bt_gpu_leave();
}

static void free_module(struct bt_exclusive_job *job)
{
    struct bt_gpu_module *module = BT_CONTAINER_OF(job, struct bt_gpu_module, unloading);
    bt_buffer_free(&module->image);
    free(module);
}

static void release_module(struct bt_gpu_module *module)
{
    if (module && module->handle && module->gpu->fork_epoch == bt_fork_epoch())
        bt_exclusive_add(&module->gpu->exclusive, &module->unloading);
    else if (module)
        free_module(&module->unloading);
}

static bt_cu_result assemble(struct bt_span ptx, struct bt_buffer *image, struct bt_buffer *log)
{
    char messages[DRIVER_LOG_SIZE] = "";
    int options[] = {BT_CU_JIT_ERROR_LOG_BUFFER, BT_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {messages, (void *)(sizeof messages - 1)}, *bytes;
    size_t size;
    bt_cu_link link;
    bt_cu_result result = bt_cu.link_create(BT_COUNT(options), options, values, &link);
    if (result != BT_CU_SUCCESS)
        return result;

    result = bt_cu.link_add(link, BT_CU_JIT_INPUT_PTX, ptx.data, ptx.size, "kernel", 0, NULL, NULL);
    if (result == BT_CU_SUCCESS && (result = bt_cu.link_complete(link, &bytes, &size)) == 0)
        bt_buffer_append(image, bytes, size);
    else if (*messages)
        bt_buffer_printf(log, "%s\n", messages);
    bt_cu.link_destroy(link);
    return result;
}

/* Takes the result of asking the compiler, and frees its answer. */
static cl_int make_module(struct bt_gpu *gpu, cl_int err, struct bt_answer *answer,
                          struct bt_gpu_module **made, struct bt_buffer *log)
{
    struct bt_gpu_module *module = *made = err == CL_SUCCESS ? calloc(1, sizeof *module) : NULL;
    bt_begin_driver_compilation();
    if (module && (err = enter(gpu, log)) == CL_SUCCESS) {
        struct bt_span output = answer->response.output;
        const size_t head = sizeof module->function.about;
        memcpy(&module->function.about, output.data, head);
        struct bt_span ptx = {output.data + head, output.size - head};
        err = check(gpu, assemble(ptx, &module->image, log), "compile the kernel", log);
        bt_gpu_leave();
    }
    bt_end_driver_compilation();
    bt_answer_free(answer);
    if (module) {
        module->gpu = gpu;
        module->unloading = (struct bt_exclusive_job){.run = unload_now, .finish = free_module};
    }
    return err == CL_SUCCESS && (!module || module->image.failed) ? CL_OUT_OF_HOST_MEMORY : err;
}

/* ---- Loading, by the exclusive thread ---- */

/* Otherwise the launch would, and that too waits until the GPU is idle. */
static bt_cu_result reserve_stack(const struct bt_gpu_function *function)
{
    int frame = 0;
    size_t limit = 0;
    bt_cu_result result =
        bt_cu.function_get(&frame, BT_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function->handle);
    result = result ? result : bt_cu.get_limit(&limit, BT_CU_LIMIT_STACK_SIZE);
    size_t needed = (size_t)frame + (function->about.grows_stack ? BT_GPU_RECURSION_STACK_SIZE : 0);
    return result || needed <= limit ? result : bt_cu.set_limit(BT_CU_LIMIT_STACK_SIZE, needed);
}

static cl_int load_module(struct bt_gpu_module *module, struct bt_buffer *log)
{
    struct bt_gpu *gpu = module->gpu;
    struct bt_gpu_function *function = &module->function;
    bt_cu_result result = bt_cu.module_load(&module->handle, module->image.data);
    bt_buffer_free(&module->image);
    if (result == BT_CU_SUCCESS)
        result = bt_cu.module_function(&function->handle, module->handle, function->about.entry);
    if (result == BT_CU_SUCCESS)
        result =
            bt_cu.function_set(function->handle, BT_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               (int)gpu->max_shared_bytes);
    cl_int err = check(gpu, result, "load the kernel", log);
    return err ? err : check(gpu, reserve_stack(function), "hold the kernel's private memory", log);
}

static cl_int initialise_data(const struct bt_executable *executable, struct bt_gpu_module *module,
                              struct bt_buffer *log)
{
    struct bt_gpu *gpu = module->gpu;
    struct bt_gpu_program *program = executable->code;
    uint64_t size = executable->description.data_bytes;
    if (!program->data.block &&
        !bt_gpu_allocate(executable->device, &program->data, size, BT_MAX_VARIABLE_ALIGNMENT))
        return check(gpu, BT_CU_ERROR_OUT_OF_MEMORY, "hold the program's variables", log);

    struct bt_gpu_launch launch = {.program_data = program->data.address};
    bt_cu_result result = bt_cu.set_bytes(launch.program_data, 0, size, gpu->own_stream);
    if (result == BT_CU_SUCCESS)
        result = bt_cu.launch(module->function.handle, 1, 1, 1, 1, 1, 1, 0, gpu->own_stream,
                              &(void *){&launch}, NULL);
    result = result ? result : bt_cu.stream_wait(gpu->own_stream);
    return check(gpu, result, "initialise the program's variables", log);
}

static void load(struct bt_exclusive_job *job)
{
    struct generation *g = BT_CONTAINER_OF(job, struct generation, loading);
    const struct bt_executable *executable = g->variant->routine->executable;
    struct bt_gpu_program *program = executable->code;
    if ((g->status = enter(g->module->gpu, &g->log)) != CL_SUCCESS)
        return;

    if (g->initialiser && !program->initialiser &&
        (g->status = load_module(g->initialiser, &g->log)) == CL_SUCCESS &&
        (g->status = initialise_data(executable, g->initialiser, &g->log)) == CL_SUCCESS) {
        program->initialiser = g->initialiser;
        g->initialiser = NULL;
    }
    if (g->status == CL_SUCCESS)
        g->status = load_module(g->module, &g->log);
    bt_gpu_leave();
}

/* ---- Generation ---- */

static void finish(struct bt_exclusive_job *job)
{
    struct generation *g = BT_CONTAINER_OF(job, struct generation, loading);
    if (g->status == CL_SUCCESS) {
        g->variant->library = g->module;
        g->variant->code = &g->module->function;
    } else {
        release_module(g->module);
    }
    release_module(g->initialiser);
    bt_variant_generated(g->variant, g->status, &g->log);
    bt_buffer_free(&g->log);
    free(g);
}

static cl_int compile(struct generation *g)
{
    const struct bt_routine *routine = g->variant->routine;
    const struct bt_executable *executable = routine->executable;
    const struct bt_gpu_program *program = executable->code;
    struct bt_gpu *gpu = bt_gpu_of(executable->device);
    struct bt_answer answer;
    uint32_t flags = (bt_sees_groups(routine->info) ? 0 : BT_VARIANT_UNGROUPED) |
                     (gpu->overlaps_launches ? BT_VARIANT_OVERLAPS : 0);
    cl_int err = bt_ask_for_variant(g->variant, flags, &answer, &g->log);
    err = make_module(gpu, err, &answer, &g->module, &g->log);
    if (err != CL_SUCCESS || !executable->description.data_bytes || program->initialiser)
        return err;

    const struct bt_variant plain = {.flags = BT_VARIANT_NO_POLLS};
    err = bt_ask_about_kernel(executable, BT_JOB_GENERATE, BT_PROGRAM_INITIALISER,
                              (struct bt_span){(const char *)&plain, sizeof plain}, NULL, &answer,
                              &g->log);
    return make_module(gpu, err, &answer, &g->initialiser, &g->log);
}

static void generate(struct bt_code_variant *variant)
{
    struct generation *g = malloc(sizeof *g);
    if (!g) {
        bt_variant_generated(variant, CL_OUT_OF_HOST_MEMORY, &(struct bt_buffer){0});
        return;
    }
    *g = (struct generation){.loading = {.run = load, .finish = finish, .is_awaited = true},
                             .variant = variant};
    if ((g->status = compile(g)) == CL_SUCCESS)
        bt_exclusive_add(&g->module->gpu->exclusive, &g->loading);
    else
        finish(&g->loading);
}

static void unload(struct bt_code_variant *variant)
{
    release_module(variant->library);
}

static atomic_uint pending; /* for all GPUs */

const struct bt_code_ops bt_gpu_code_ops = {generate, unload, &pending};

void bt_gpu_free_program_data(struct bt_executable *executable)
{
    struct bt_gpu_program *program = executable->code;
    release_module(program->initialiser);
    if (program->data.block)
        bt_gpu_free(executable->device, &program->data);
}
