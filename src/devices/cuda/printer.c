#include "devices/cuda/printer.h"

#include "devices/fault.h"
#include "devices/printf/format.h"
#include "devices/printf/output.h"
#include "util/log.h"

#include <CL/cl_ext_sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STRING = 64 << 10, WRITE_SIZE = 64 << 10, LONG_RECORD = 1 << 10 };

bt_cu_result bt_gpu_begin_printing(struct bt_gpu_channel *channel)
{
    char *signals = (char *)channel->signals;
    if (!channel->print_buffer) {
        void *buffer;
        bt_cu_result result =
            bt_cu.host_allocate(&buffer, BT_GPU_PRINT_BUFFER_SIZE, BT_CU_MEMHOSTALLOC_DEVICEMAP);
        if (result != BT_CU_SUCCESS)
            return result;
        channel->print_buffer = memset(buffer, 0, BT_GPU_PRINT_BUFFER_SIZE);
    }

    const struct bt_gpu_signals fresh = {.print_buffer = channel->print_buffer};
    const size_t start = offsetof(struct bt_gpu_signals, print_buffer);
    return bt_cu.copy(signals + start, &fresh.print_buffer, sizeof fresh - start, channel->stream);
}

/* ---- Strings, which lie in the GPU's memory ---- */

struct string {
    const char *address;
    char text[];
};

struct strings {
    struct bt_strings base;
    struct bt_gpu_channel *channel;
    void *tree; /* of struct string */
};

static int compare(const void *left, const void *right)
{
    const struct string *a = left, *b = right;
    return ((uintptr_t)a->address > (uintptr_t)b->address) -
           ((uintptr_t)a->address < (uintptr_t)b->address);
}

static struct string *read_string(struct bt_gpu_channel *channel, const char *address)
{
    void *start;
    size_t size;
    if (bt_cu.address_range(&start, &size, address) != BT_CU_SUCCESS)
        return NULL;
    size = BT_MIN(size - (address - (char *)start), MAX_STRING);
    struct string *string = calloc(1, sizeof *string + size + 1);
    if (!string || bt_cu.copy(string->text, address, size, channel->stream) != BT_CU_SUCCESS ||
        bt_cu.stream_wait(channel->stream) != BT_CU_SUCCESS) {
        free(string);
        return NULL;
    }
    string->address = address;
    return realloc(string, sizeof *string + strlen(string->text) + 1) ?: string;
}

static const char *fetch(struct bt_strings *base, const char *address)
{
    struct strings *strings = BT_CONTAINER_OF(base, struct strings, base);
    struct string **found = tfind(&(struct string){address}, &strings->tree, compare);
    if (found)
        return (*found)->text;
    if (!bt_gpu_enter(strings->channel->gpu))
        return NULL;
    struct string *string = read_string(strings->channel, address);
    bt_gpu_leave();
    if (string && tsearch(string, &strings->tree, compare))
        return string->text;
    free(string);
    return NULL;
}

/* ---- Records ---- */

/* A wrong kernel may have written anything there. */
static bool is_sound(const struct bt_gpu_print_record *record, size_t room)
{
    if (room < sizeof *record || record->size > room || record->size % 8)
        return false;
    size_t values_at = sizeof *record + (size_t)record->arg_count * sizeof *record->args;
    bool fits = values_at <= record->size;
    for (const struct bt_print_arg *arg = record->args;
         fits && arg < record->args + record->arg_count; arg++)
        fits = values_at + arg->offset + (size_t)arg->element_size * arg->element_count <=
               record->size;
    return fits;
}

void bt_gpu_print(struct bt_gpu_channel *channel)
{
    struct strings strings = {{fetch}, channel, NULL};
    struct bt_buffer text = {0};
    size_t at = 0;
    if (!channel->print_buffer)
        return;

    for (const struct bt_gpu_print_record *record;
         is_sound(record = (void *)(channel->print_buffer + at), BT_GPU_PRINT_BUFFER_SIZE - at);
         at += record->size) {
        size_t before = text.size;
        if (!bt_format(&text, record->format, record->args, record->arg_count,
                       record->args + record->arg_count, &strings.base)) {
            text.size = before;
            text.failed = false;
        }
        if (text.size >= WRITE_SIZE)
            bt_write_printed(&text);
    }
    if (text.size)
        bt_write_printed(&text);
    if (at > BT_GPU_PRINT_BUFFER_SIZE - LONG_RECORD)
        bt_log("a kernel's calls of printf filled %d bytes; any more are dropped",
               BT_GPU_PRINT_BUFFER_SIZE);
    memset(channel->print_buffer, 0, at);
    tdestroy(strings.tree, free);
    bt_buffer_free(&text);
}

/* ---- Faults ---- */

char *bt_gpu_take_fault(struct bt_gpu_channel *channel, cl_int status)
{
    struct bt_kernel_fault fault = channel->mailbox->fault;
    channel->mailbox->fault.notes = NULL;
    if (status != CL_KERNEL_FAULT_EXT || !fault.notes)
        return NULL;

    struct strings strings = {{fetch}, channel, NULL};
    struct bt_fault_notes notes = {
        .kernel = fetch(&strings.base, fault.notes),
        .place = fetch(&strings.base, fault.notes + fault.place),
        .object = fault.object ? fetch(&strings.base, fault.notes + fault.object) : NULL};
    char *text = notes.kernel && notes.place ? bt_describe_fault(&fault, &notes) : NULL;
    tdestroy(strings.tree, free);
    return text;
}
