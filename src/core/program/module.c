#include "core/program/module.h"

#include "abi/kernel.h"
#include "core/memory/allocation.h"
#include "devices/compiler/background.h"
#include "devices/compiler/client.h"
#include "util/cache_lines.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LATE_LOG = 64 << 10 };

/* ---- What the device may ask of its executable's owner ---- */

static void retain(struct bt_executable *executable)
{
    bt_retain_internal(bt_module_of(executable));
}

static void release(struct bt_executable *executable)
{
    bt_release_internal(bt_module_of(executable));
}

static void report(const struct bt_routine *routine, cl_int err, const struct bt_buffer *log)
{
    struct bt_module *module = bt_module_of(routine->executable);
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

static bool find_allocation(void *context, uint64_t address, struct bt_found_object *found)
{
    return bt_find_allocation(context, address, found);
}

/* ---- Its life ---- */

static void destroy(struct bt_object *object)
{
    struct bt_module *module = (struct bt_module *)object;
    struct bt_executable *executable = &module->executable;
    if (executable->routines)
        bt_ops_of(executable)->close(executable);
    free(executable->routines);
    bt_description_free(&executable->description);
    bt_buffer_free(&module->description_text);
    bt_buffer_free(&module->binary);
    bt_buffer_free(&module->late_log);
    free(module);
}

static bool open_executable(struct bt_module *module, struct bt_span text)
{
    struct bt_executable *executable = &module->executable;
    struct bt_description *description = &executable->description;
    bt_buffer_append(&module->description_text, text.data, text.size);
    if (!bt_read_description(bt_buffer_span(&module->description_text), description))
        return false;

    executable->variant_flags |= description->checks;
    executable->routines =
        bt_allocate_cache_lines((description->kernel_count + 1) * sizeof *executable->routines);
    if (!executable->routines)
        return false;
    for (size_t i = 0; i < description->kernel_count; i++)
        executable->routines[i] = (struct bt_routine){executable, &description->kernels[i], NULL};
    return bt_ops_of(executable)->open(executable);
}

struct bt_module *bt_module_new(cl_context context, cl_device_id device, struct bt_span binary,
                                struct bt_span description, uint32_t variant_flags)
{
    static const struct bt_executable_owner owner = {retain, release, report, find_allocation};
    struct bt_module *module = bt_allocate_cache_lines(sizeof *module);
    if (!module)
        return NULL;

    /* No application ever sees one, so it needs no kind. */
    bt_object_init(module, BT_DEAD, destroy);
    module->context = context;
    bt_buffer_append(&module->binary, binary.data, binary.size);
    module->executable = (struct bt_executable){.owner = &owner,
                                                .device = &device->root->device,
                                                .binary = bt_buffer_span(&module->binary),
                                                .variant_flags = variant_flags};
    struct bt_binary contents;
    if (!bt_read_binary(module->executable.binary, &contents) ||
        (description.size && !open_executable(module, description))) {
        bt_release(module);
        return NULL;
    }
    module->type = contents.type;
    return module;
}

void bt_module_release(struct bt_module *module)
{
    if (!module)
        return;

    struct bt_executable *executable = &module->executable;
    bt_lock_programs();
    if (module->object.references == 1) {
        module->context = NULL;
        if (executable->routines)
            bt_ops_of(executable)->abandon(executable);
    }
    bt_unlock_programs();
    bt_release(module);
}

/* ---- Its kernels ---- */

struct bt_routine *bt_module_find(const struct bt_module *module, const char *kernel)
{
    const struct bt_executable *executable = &module->executable;
    for (size_t i = 0; i < executable->description.kernel_count; i++)
        if (strcmp(executable->description.kernels[i].name, kernel) == 0)
            return &executable->routines[i];
    return NULL;
}

cl_int bt_explain_module(const struct bt_module *module, struct bt_buffer *log)
{
    const struct bt_executable *executable = &module->executable;
    struct bt_variant general = {.flags = executable->variant_flags};
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; i < executable->description.kernel_count && err == CL_SUCCESS; i++) {
        struct bt_answer answer;
        err = bt_ask_about_kernel(
            executable, BT_JOB_EXPLAIN, executable->description.kernels[i].name,
            (struct bt_span){(const char *)&general, sizeof general}, NULL, &answer, log);
        bt_answer_free(&answer);
    }
    return err;
}
