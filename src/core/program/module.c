#include "core/program/module.h"

#include "devices/compiler/background.h"
#include "devices/cpu/code/variant.h"

#include <stdlib.h>
#include <string.h>

static void destroy(struct bt_object *object)
{
    struct bt_module *module = (struct bt_module *)object;
    const struct bt_device_ops *ops = module->device->ops;
    for (size_t i = 0; module->routines && i < module->description.kernel_count; i++)
        bt_variants_free(&module->routines[i]);
    ops->kernels->unload(&module->initialiser);
    if (module->data.block)
        ops->free(&module->data);

    free(module->routines);
    bt_description_free(&module->description);
    bt_buffer_free(&module->description_text);
    bt_buffer_free(&module->binary);
    bt_buffer_free(&module->late_log);
    free(module);
}

static bool describe(struct bt_module *module, struct bt_span text)
{
    struct bt_description *description = &module->description;
    bt_buffer_append(&module->description_text, text.data, text.size);
    if (!bt_read_description(bt_buffer_span(&module->description_text), description))
        return false;

    module->routines = calloc(description->kernel_count + 1, sizeof *module->routines);
    if (!module->routines)
        return false;
    for (size_t i = 0; i < description->kernel_count; i++) {
        module->routines[i].module = module;
        module->routines[i].info = &description->kernels[i];
    }
    return description->data_bytes == 0 ||
           module->device->ops->allocate(&module->data, description->data_bytes, 4096);
}

struct bt_module *bt_module_new(cl_context context, struct bt_span binary,
                                struct bt_span description, uint32_t variant_flags)
{
    struct bt_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;

    /* No application ever sees one, so it needs no kind. */
    bt_object_init(module, BT_DEAD, destroy);
    module->device = &bt_root_device()->device;
    module->context = context;
    module->variant_flags = variant_flags;

    struct bt_binary contents;
    bt_buffer_append(&module->binary, binary.data, binary.size);
    if (!bt_read_binary(bt_buffer_span(&module->binary), &contents) ||
        (description.size && !describe(module, description))) {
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

    bt_lock_programs();
    if (module->object.references == 1) {
        module->context = NULL;
        for (size_t i = 0; i < module->description.kernel_count; i++)
            bt_variants_abandon(&module->routines[i]);
    }
    bt_unlock_programs();
    bt_release(module);
}

struct bt_routine *bt_module_find(const struct bt_module *module, const char *kernel)
{
    for (size_t i = 0; i < module->description.kernel_count; i++)
        if (strcmp(module->description.kernels[i].name, kernel) == 0)
            return &module->routines[i];
    return NULL;
}
