#include "abi/description.h"

#include "util/wire.h"

#include <stdlib.h>

static void write_arg(struct bt_buffer *wire, const struct bt_arg_info *arg)
{
    bt_put_string(wire, arg->name);
    bt_put_string(wire, arg->type_name);
    bt_put_string(wire, arg->base_type_name);
    bt_put_number(wire, arg->kind);
    bt_put_number(wire, arg->offset);
    bt_put_number(wire, arg->size);
    bt_put_number(wire, arg->access);
    bt_put_number(wire, arg->qualifiers);
}

static void read_arg(struct bt_reader *reader, struct bt_arg_info *arg)
{
    arg->name = bt_get_string(reader);
    arg->type_name = bt_get_string(reader);
    arg->base_type_name = bt_get_string(reader);
    arg->kind = (enum bt_arg_kind)bt_get_number(reader);
    arg->offset = bt_get_number(reader);
    arg->size = bt_get_number(reader);
    arg->access = bt_get_number(reader);
    arg->qualifiers = bt_get_number(reader);
}

static void write_kernel(struct bt_buffer *wire, const struct bt_kernel_info *kernel)
{
    bt_put_string(wire, kernel->name);
    bt_put_string(wire, kernel->attributes);
    bt_put_number(wire, kernel->traits);
    for (int i = 0; i < 3; i++)
        bt_put_number(wire, kernel->required_size[i]);
    bt_put_number(wire, kernel->required_sub_group_size);
    bt_put_number(wire, kernel->local_bytes);
    bt_put_number(wire, kernel->private_bytes);
    bt_put_number(wire, kernel->arg_bytes);
    bt_put_number(wire, kernel->arg_count);
    for (uint32_t i = 0; i < kernel->arg_count; i++)
        write_arg(wire, &kernel->args[i]);
}

static bool read_kernel(struct bt_reader *reader, struct bt_kernel_info *kernel)
{
    kernel->name = bt_get_string(reader);
    kernel->attributes = bt_get_string(reader);
    kernel->traits = bt_get_number(reader);
    for (int i = 0; i < 3; i++)
        kernel->required_size[i] = bt_get_number(reader);
    kernel->required_sub_group_size = bt_get_number(reader);
    kernel->local_bytes = bt_get_number(reader);
    kernel->private_bytes = bt_get_number(reader);
    kernel->arg_bytes = bt_get_number(reader);
    kernel->arg_count = bt_get_count(reader);

    kernel->args = calloc(kernel->arg_count + 1, sizeof *kernel->args);
    for (uint32_t i = 0; kernel->args && i < kernel->arg_count; i++)
        read_arg(reader, &kernel->args[i]);
    return kernel->args != NULL;
}

void bt_write_description(struct bt_buffer *wire, const struct bt_description *description)
{
    bt_put_number(wire, description->data_bytes);
    bt_put_number(wire, description->checks);
    bt_put_number(wire, description->kernel_count);
    for (size_t i = 0; i < description->kernel_count; i++)
        write_kernel(wire, &description->kernels[i]);
}

bool bt_read_description(struct bt_span wire, struct bt_description *description)
{
    struct bt_reader reader = {.rest = wire};
    *description = (struct bt_description){.data_bytes = bt_get_number(&reader)};
    description->checks = bt_get_number(&reader);
    size_t count = bt_get_count(&reader);
    description->kernels = calloc(count + 1, sizeof *description->kernels);
    if (!description->kernels)
        return false;

    while (description->kernel_count < count)
        if (!read_kernel(&reader, &description->kernels[description->kernel_count++]))
            return false;
    return bt_read_all(&reader);
}

void bt_description_free(struct bt_description *description)
{
    for (size_t i = 0; i < description->kernel_count; i++)
        free(description->kernels[i].args);
    free(description->kernels);
    *description = (struct bt_description){0};
}
