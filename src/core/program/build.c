/* A build takes what it needs from the programs under the lock, asks the compiler without it, and
 * takes it again to publish the results. Meanwhile its targets are CL_BUILD_IN_PROGRESS. */
#include "core/program/build.h"

#include "core/program/specialisation.h"
#include "devices/compiler/background.h"
#include "devices/compiler/cache.h"
#include "devices/compiler/client.h"
#include "os/fork.h"
#include "scheduler/loop/callbacks.h"
#include "util/duplicate.h"
#include "util/log.h"
#include "util/options.h"
#include "util/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The work for one target. */
struct part {
    struct bt_target *target;
    char *options;            /* a copy for the target to keep */
    struct bt_buffer sources; /* retained modules, where the compiler's inputs are binaries */
    struct bt_module *result;
    struct bt_buffer log;
    cl_int status;
};

struct build {
    enum bt_build_kind kind;
    cl_program program; /* retained */
    char *options, *directory;
    unsigned flags; /* of enum bt_option */
    size_t text_count;
    struct bt_input *texts;     /* owned: the source and its headers, where those are the inputs */
    struct bt_buffer constants; /* the specialisation of SPIR-V */

    bt_build_notify_fn *notify;
    void *notify_data;
    struct bt_background_task task;
    struct bt_job callback;

    cl_uint part_count;
    struct part parts[];
};

static const struct {
    cl_int bad_options, failure;
} errors[] = {
    [BT_BUILD] = {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
    [BT_COMPILE] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
    [BT_LINK] = {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE},
};

static size_t source_count(const struct part *part)
{
    return part->sources.size / sizeof(struct bt_module *);
}

static struct bt_module *source_at(const struct part *part, size_t index)
{
    return ((struct bt_module **)part->sources.data)[index];
}

/* Frees all but the build itself and its reference to the program. */
static void clear(struct build *build)
{
    for (struct part *part = build->parts; part < build->parts + build->part_count; part++) {
        for (size_t i = 0; i < source_count(part); i++)
            bt_release_internal(source_at(part, i));
        bt_module_release(part->result);
        bt_buffer_free(&part->sources);
        bt_buffer_free(&part->log);
        free(part->options);
    }
    for (size_t i = 1; i < build->text_count; i++) {
        free((char *)build->texts[i].name);
        free((char *)build->texts[i].bytes.data);
    }
    bt_buffer_free(&build->constants);
    free(build->texts);
    free(build->options);
    free(build->directory);
}

/* ---- Taking the inputs ---- */

static bool copy_texts(struct build *build, const struct bt_build_order *order)
{
    build->texts = calloc(order->input_count + 1, sizeof *build->texts);
    if (!build->texts)
        return false;

    build->texts[build->text_count++] =
        (struct bt_input){"<source>", bt_buffer_span(&order->program->source)};
    for (cl_uint i = 0; i < order->input_count; i++) {
        const struct bt_buffer *header = &order->inputs[i]->source;
        struct bt_input *text = &build->texts[build->text_count++];
        *text = (struct bt_input){strdup(order->input_names[i]),
                                  {bt_duplicate(header->data, header->size), header->size}};
        if (!text->name || !text->bytes.data)
            return false;
    }
    /* A directory that has been removed has no name, and nothing in it to include. */
    build->directory = getcwd(NULL, 0);
    return build->directory || errno != ENOMEM;
}

/* A build for a device also serves those of its sub-devices that have none of their own. */
static bool is_ordered(const struct bt_build_order *order, const struct bt_target *target)
{
    bt_lock_programs();
    bool inherits = target->status == CL_BUILD_NONE && !target->module;
    bt_unlock_programs();
    for (cl_device_id device = target->device; device; device = inherits ? device->parent : NULL)
        for (cl_uint i = 0; i < order->device_count; i++)
            if (bt_program_target(order->program, order->devices[i])->device == device)
                return true;
    return !order->devices;
}

/* The environment's come first, so that the program's own keep their meaning. */
static char *add_extra_options(enum bt_build_kind kind, const char *own)
{
    const char *extra = kind == BT_LINK ? NULL : bt_settings()->build_options;
    char *all;
    return asprintf(&all, "%s%s%s", extra ? extra : "", extra ? " " : "", own) < 0 ? NULL : all;
}

static bool copy_order(struct build *build, const struct bt_build_order *order)
{
    cl_program program = order->program;
    const char *options = order->options ? order->options : "";
    for (cl_uint i = 0; i < program->target_count; i++) {
        if (!is_ordered(order, &program->targets[i]))
            continue;
        struct part *part = &build->parts[build->part_count++];
        part->target = &program->targets[i];
        if (!(part->options = strdup(options)))
            return false;
    }
    return (build->options = add_extra_options(order->kind, options)) &&
           (!bt_can_compile(program) || copy_texts(build, order));
}

static bool add_source(struct part *part, struct bt_module *module)
{
    bt_buffer_append(&part->sources, &module, sizeof(struct bt_module *));
    if (!part->sources.failed)
        bt_retain_internal(module);
    return !part->sources.failed;
}

/* For each device, all of the inputs are linkable or none is. */
static cl_int take_link_sources(struct part *part, const struct bt_build_order *order)
{
    for (cl_uint i = 0; i < order->input_count; i++) {
        const struct bt_target *input = bt_program_target(order->inputs[i], part->target->device);
        if (input && input->status == CL_BUILD_IN_PROGRESS)
            return CL_INVALID_OPERATION;
        if (input && input->module && input->module->type != BT_BINARY_EXECUTABLE &&
            !add_source(part, input->module))
            return CL_OUT_OF_HOST_MEMORY;
    }
    size_t count = source_count(part);
    return count == 0 || count == order->input_count ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_int take_sources(struct build *build, const struct bt_build_order *order)
{
    if (build->program->kernel_count)
        return CL_INVALID_OPERATION;

    bt_copy_spec_constants(build->program, &build->constants);
    if (build->constants.failed)
        return CL_OUT_OF_HOST_MEMORY;

    bool has_work = build->text_count > 0;
    for (struct part *part = build->parts; part < build->parts + build->part_count; part++) {
        cl_int err = CL_SUCCESS;
        if (part->target->status == CL_BUILD_IN_PROGRESS)
            err = CL_INVALID_OPERATION;
        else if (build->kind == BT_LINK)
            err = take_link_sources(part, order);
        else if (!bt_can_compile(build->program) && part->target->module &&
                 !add_source(part, part->target->module))
            err = CL_OUT_OF_HOST_MEMORY;
        if (err != CL_SUCCESS)
            return err;
        has_work |= source_count(part) > 0;
    }
    return has_work ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static bool has_inputs(const struct build *build, const struct part *part)
{
    return build->text_count || source_count(part);
}

/* ---- Compiling ---- */

static cl_int ask_about_texts(const struct build *build, struct part *part,
                              struct bt_answer *answer)
{
    struct bt_buffer copy = {0};
    if (build->flags & BT_OPTION_DEBUG && build->program->origin == BT_FROM_SOURCE)
        bt_cache_keep_source(build->texts[0].bytes, &copy);
    struct bt_request request = {.job = build->kind == BT_COMPILE ? BT_JOB_COMPILE : BT_JOB_BUILD,
                                 .options = build->options,
                                 .is_spirv = build->program->origin == BT_FROM_IL,
                                 .constants = bt_buffer_span(&build->constants),
                                 .input_count = build->text_count,
                                 .inputs = build->texts,
                                 .source_copy = copy.data,
                                 .directory = build->directory};
    cl_int err = bt_ask_compiler(&part->target->device->device, &request, NULL, answer, &part->log);
    bt_buffer_free(&copy);
    return err;
}

static cl_int ask_about_binaries(const struct build *build, struct part *part,
                                 struct bt_answer *answer)
{
    /* The options for building a binary are those for source, which has been compiled. */
    struct bt_request request = {.job = BT_JOB_LINK,
                                 .options = build->kind == BT_LINK ? build->options : NULL,
                                 .input_count = source_count(part),
                                 .inputs = calloc(source_count(part), sizeof *request.inputs)};
    if (!request.inputs)
        return CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < request.input_count; i++)
        request.inputs[i].bytes = bt_buffer_span(&source_at(part, i)->binary);
    cl_int err = bt_ask_compiler(&part->target->device->device, &request, NULL, answer, &part->log);
    free(request.inputs);
    return err;
}

static cl_int make_module(const struct build *build, struct part *part, struct bt_span binary,
                          struct bt_span description)
{
    part->result = bt_module_new(build->program->context, part->target->device, binary, description,
                                 bt_variant_flags(build->flags));
    return part->result && !part->log.failed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* A program that did not ask for this itself will not show it. */
static cl_int explain(struct part *part)
{
    size_t start = part->log.size;
    cl_int err = bt_explain_module(part->result, &part->log);
    for (size_t length; bt_settings()->build_flags & BT_OPTION_EXPLAIN && start < part->log.size;
         start += length + 1) {
        length = strcspn(part->log.data + start, "\n");
        bt_complain("%.*s", (int)length, part->log.data + start);
    }
    return err;
}

static cl_int compile(const struct build *build, struct part *part)
{
    struct bt_answer answer = {0};
    cl_int err = (build->text_count ? ask_about_texts : ask_about_binaries)(build, part, &answer);
    if (err == CL_SUCCESS)
        err = make_module(build, part, answer.response.output, answer.response.description);
    bt_answer_free(&answer);
    if (err == CL_SUCCESS && build->flags & BT_OPTION_EXPLAIN)
        err = explain(part);
    return part->log.failed ? CL_OUT_OF_HOST_MEMORY : err;
}

/* A binary is the same for all devices of the same features, and the host's checks are the
 * strictest. Only what the log explains differs. */
static bool has_same_binary(const struct build *build, const struct part *done,
                            const struct part *part)
{
    const struct bt_device_kind *a = done->target->device->device.kind,
                                *b = part->target->device->device.kind;
    bool suits =
        a == b || (a == bt_host_device()->device.kind && a->absent_features == b->absent_features &&
                   !(build->flags & BT_OPTION_EXPLAIN));
    return suits && done->status == CL_SUCCESS && done->result &&
           done->sources.size == part->sources.size &&
           (!part->sources.size ||
            memcmp(done->sources.data, part->sources.data, part->sources.size) == 0);
}

/* The parts of one device share a module, unless it has variables, of which each has its own. */
static cl_int take_result(const struct build *build, const struct part *done, struct part *part)
{
    struct bt_module *module = done->result;
    bt_buffer_append(&part->log, done->log.data, done->log.size);
    if (module->executable.description.data_bytes ||
        done->target->device->root != part->target->device->root)
        return make_module(build, part, module->executable.binary,
                           bt_buffer_span(&module->description_text));
    bt_retain(part->result = module);
    return CL_SUCCESS;
}

static void compile_parts(struct build *build)
{
    for (struct part *part = build->parts; part < build->parts + build->part_count; part++)
        if (has_inputs(build, part))
            part->status = part > build->parts && has_same_binary(build, part - 1, part)
                               ? take_result(build, part - 1, part)
                               : compile(build, part);
}

/* ---- Publishing ---- */

static pthread_cond_t published = PTHREAD_COND_INITIALIZER;

BT_IN_FORKED_CHILD(forget_parents_waiters)
{
    published = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) held = a;                                                                    \
        (a) = b;                                                                                   \
        (b) = held;                                                                                \
    } while (0)

/* What the target had goes to the part, to be freed with it. */
static void publish_part(const struct build *build, struct part *part)
{
    struct bt_target *target = part->target;
    target->status = part->status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    SWAP(target->log, part->log);
    if (part->status == CL_SUCCESS) {
        SWAP(target->module, part->result);
    } else if (bt_can_compile(build->program) && !part->result) {
        part->result = target->module;
        target->module = NULL;
    }
}

/* The line of a log that says most. */
static const char *first_error(const struct bt_buffer *log)
{
    const char *line = log->size ? strstr(log->data, "error: ") : NULL;
    while (line && line > log->data && line[-1] != '\n')
        line--;
    return line ? line : "out of memory";
}

/* Returns the result of the entry point. */
static cl_int finish(struct build *build)
{
    cl_int err = CL_SUCCESS;
    char reason[512];
    for (cl_uint i = 0; i < build->part_count && err == CL_SUCCESS; i++) {
        const struct part *part = &build->parts[i];
        err = part->status == CL_BUILD_PROGRAM_FAILURE ? errors[build->kind].failure : part->status;
        if (err != CL_SUCCESS) {
            const char *line = first_error(&part->log);
            snprintf(reason, sizeof reason, "%.*s", (int)strcspn(line, "\n"), line);
        }
    }

    bt_lock_programs();
    for (cl_uint i = 0; i < build->part_count; i++)
        if (has_inputs(build, &build->parts[i]))
            publish_part(build, &build->parts[i]);
    pthread_cond_broadcast(&published);
    bt_unlock_programs();
    /* Only now, since the context's callback may ask for the log. */
    return err == CL_SUCCESS ? err : bt_fail(build->program->context, err, "%s", reason);
}

static bool is_being_built(cl_program program)
{
    for (cl_uint i = 0; i < program->target_count; i++)
        if (program->targets[i].status == CL_BUILD_IN_PROGRESS &&
            program->targets[i].fork_epoch == bt_fork_epoch())
            return true;
    return false;
}

void bt_await_builds(cl_program program)
{
    bt_lock_programs();
    while (is_being_built(program))
        bt_wait_for_programs(&published);
    bt_unlock_programs();
}

static void discard(struct build *build)
{
    clear(build);
    bt_release_internal(build->program);
    free(build);
}

static void call_back(struct bt_job *callback)
{
    struct build *build = BT_CONTAINER_OF(callback, struct build, callback);
    build->notify(build->program, build->notify_data);
    discard(build);
}

static void run_in_background(struct bt_background_task *task)
{
    struct build *build = BT_CONTAINER_OF(task, struct build, task);
    compile_parts(build);
    finish(build);
    /* Not from here: the callback may wait for code that this thread is to generate. */
    bt_callbacks_post(&build->callback);
}

/* ---- Starting ---- */

/* Refuses what needs no compiler to refuse. The reason is every part's log. */
static cl_int check(struct build *build)
{
    struct bt_options options;
    struct bt_buffer *log = &build->parts[0].log;
    enum bt_option_stage stage = build->kind == BT_LINK ? BT_STAGE_LINK : BT_STAGE_COMPILE;
    cl_int err = CL_SUCCESS;
    if (!bt_parse_options(build->options, stage, &options, log))
        err = log->failed ? CL_OUT_OF_HOST_MEMORY : errors[build->kind].bad_options;
    build->flags = options.flags | bt_settings()->build_flags | bt_settings()->checks;
    bt_options_free(&options);

    for (cl_uint i = 0; err != CL_SUCCESS && i < build->part_count; i++) {
        build->parts[i].status = err;
        if (i > 0)
            bt_buffer_append(&build->parts[i].log, log->data, log->size);
    }
    return err;
}

/* After CL_SUCCESS, the targets are the build's; with `in_background`, it has gone there. */
static cl_int start(struct build *build, const struct bt_build_order *order, bool in_background)
{
    bt_lock_programs();
    cl_int err = take_sources(build, order);
    if (err == CL_SUCCESS && in_background && !bt_background_add(&build->task, BT_AWAITED))
        err = CL_OUT_OF_RESOURCES;
    for (cl_uint i = 0; err == CL_SUCCESS && i < build->part_count; i++) {
        struct part *part = &build->parts[i];
        if (has_inputs(build, part)) {
            part->target->status = CL_BUILD_IN_PROGRESS;
            part->target->fork_epoch = bt_fork_epoch();
            SWAP(part->target->options, part->options);
        }
    }
    bt_unlock_programs();

    if (err != CL_INVALID_OPERATION)
        return err;
    return bt_fail(order->program->context, err,
                   order->kind == BT_LINK
                       ? "only compiled objects and libraries can be linked"
                       : "the program has kernels, is being built, or failed to link");
}

cl_int bt_build(const struct bt_build_order *order)
{
    cl_program program = order->program;
    cl_int err = order->notify ? bt_callbacks_start() : CL_SUCCESS;
    if (err != CL_SUCCESS)
        return err;

    struct build *build = calloc(1, sizeof *build + program->target_count * sizeof *build->parts);
    if (!build)
        return CL_OUT_OF_HOST_MEMORY;
    bt_retain_internal(program);
    *build = (struct build){.kind = order->kind,
                            .program = program,
                            .notify = order->notify,
                            .notify_data = order->notify_data,
                            .task.run = run_in_background,
                            .callback.run = call_back};

    bool is_copied = copy_order(build, order);
    bool is_valid = is_copied && check(build) == CL_SUCCESS;
    bool in_background = is_valid && order->notify;
    err = is_copied ? start(build, order, in_background) : CL_OUT_OF_HOST_MEMORY;
    if (err == CL_SUCCESS && in_background)
        return CL_SUCCESS;

    if (err == CL_SUCCESS) {
        if (is_valid)
            compile_parts(build);
        err = finish(build);
    }
    discard(build);
    return err;
}
