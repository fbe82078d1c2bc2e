#include "core/program/specialisation.h"

#include "abi/spirv.h"
#include "devices/compiler/client.h"

#include <stdlib.h>
#include <string.h>

struct bt_specialisation {
    size_t count;
    struct entry {
        struct bt_spec_constant constant;
        bool is_set;
    } entries[];
};

static struct bt_specialisation *read_list(struct bt_span list)
{
    size_t count = list.size / sizeof(struct bt_spec_constant);
    struct bt_specialisation *all = calloc(1, sizeof *all + count * sizeof *all->entries);
    for (; all && all->count < count; all->count++)
        memcpy(&all->entries[all->count].constant,
               list.data + all->count * sizeof(struct bt_spec_constant),
               sizeof(struct bt_spec_constant));
    return all;
}

static cl_int ask_for_list(cl_program program)
{
    struct bt_request request = {.job = BT_JOB_INSPECT,
                                 .input_count = 1,
                                 .inputs =
                                     &(struct bt_input){.bytes = bt_buffer_span(&program->source)}};
    struct bt_answer answer;
    struct bt_buffer log = {0};
    cl_int err =
        bt_ask_compiler(&program->targets[0].device->device, &request, NULL, &answer, &log);
    if (err == CL_BUILD_PROGRAM_FAILURE)
        err = bt_fail(program->context, CL_INVALID_PROGRAM, "%s", log.size ? log.data : "");

    struct bt_specialisation *all = NULL;
    if (err == CL_SUCCESS && !(all = read_list(answer.response.output)))
        err = CL_OUT_OF_HOST_MEMORY;
    if (all && !atomic_compare_exchange_strong(&program->specialisation,
                                               &(struct bt_specialisation *){NULL}, all))
        free(all);
    bt_answer_free(&answer);
    bt_buffer_free(&log);
    return err;
}

cl_int bt_specialise(cl_program program, cl_uint id, struct bt_span value)
{
    cl_int err = program->specialisation ? CL_SUCCESS : ask_for_list(program);
    if (err != CL_SUCCESS)
        return err;

    struct bt_specialisation *all = program->specialisation;
    struct entry *entry = all->entries, *end = entry + all->count;
    while (entry < end && entry->constant.id != id)
        entry++;
    if (entry == end)
        return bt_fail(program->context, CL_INVALID_SPEC_ID,
                       "the module has no specialisation constant %u", id);
    if (value.size != entry->constant.size || value.size > sizeof entry->constant.value)
        return bt_fail(program->context, CL_INVALID_VALUE,
                       "specialisation constant %u has %u bytes, not %zu", id, entry->constant.size,
                       value.size);

    bt_lock_programs();
    memcpy(&entry->constant.value, value.data, value.size);
    entry->is_set = true;
    bt_unlock_programs();
    return CL_SUCCESS;
}

void bt_copy_spec_constants(cl_program program, struct bt_buffer *constants)
{
    const struct bt_specialisation *all = program->specialisation;
    for (size_t i = 0; all && i < all->count; i++)
        if (all->entries[i].is_set)
            bt_buffer_append(constants, &all->entries[i].constant, sizeof(struct bt_spec_constant));
}
