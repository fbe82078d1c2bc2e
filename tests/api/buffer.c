/* Creating, asking about and mapping buffers and sub-buffers. */
#include "support/support.h"

CL_SUITE(buffer);

#define MEMORY_INFO(type, memory, name) CL_INFO(type, clGetMemObjectInfo, memory, name)
#define REGION(origin, size)                                                                       \
    CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region)                                              \
    {                                                                                              \
        origin, size                                                                               \
    }

static cl_mem buffer_with(cl_mem_flags flags, size_t size, void *host_ptr)
{
    return KEEP(CL_MAKE(clCreateBuffer, cl.context, flags, size, host_ptr));
}

static char *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    return CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, flags, offset, size, 0, NULL,
                   NULL);
}

static cl_int unmap(cl_mem buffer, void *pointer)
{
    return clEnqueueUnmapMemObject(cl.queue, buffer, pointer, 0, NULL, NULL);
}

Test(buffer, refuses_bad_flags_sizes_and_pointers)
{
    static const cl_mem_flags bad[] = {
        CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
        CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, CL_MEM_SVM_ATOMICS, 1ul << 40};
    char host[4];
    for (size_t i = 0; i < BT_COUNT(bad); i++)
        CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateBuffer, cl.context, bad[i], 4, NULL);
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateBuffer, cl.context, 0, 0, NULL);
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateBuffer, cl.context, 0, SIZE_MAX, NULL);
    CL_MAKE_FAILS(CL_INVALID_HOST_PTR, clCreateBuffer, cl.context, 0, 4, host);
    CL_MAKE_FAILS(CL_INVALID_HOST_PTR, clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, 4, NULL);
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, clCreateBufferWithProperties, cl.context,
                  (cl_mem_properties[]){0x7777, 1, 0}, 0, 4, NULL);
}

Test(buffer, tells_an_empty_property_list_from_none)
{
    cl_mem with = KEEP(
        CL_MAKE(clCreateBufferWithProperties, cl.context, (cl_mem_properties[]){0}, 0, 4, NULL));
    cr_assert_eq(MEMORY_INFO(cl_mem_properties, with, CL_MEM_PROPERTIES), 0);
    size_t size;
    CL_OK(clGetMemObjectInfo(make_buffer(4, NULL), CL_MEM_PROPERTIES, 0, NULL, &size));
    cr_assert_eq(size, 0);
}

Test(buffer, of_any_size_is_aligned_and_can_be_read_past_its_end)
{
    for (size_t size = 1; size <= 8 << 20; size *= 2) {
        cl_mem buffer = buffer_with(0, size, NULL);
        volatile char *bytes = map(buffer, CL_MAP_READ, 0, size);
        cr_assert_eq((uintptr_t)bytes % sizeof(cl_long16), 0);
        (void)bytes[size + sizeof(cl_long16) - 1];
    }
}

Test(buffer, large_ones_start_at_different_places_in_a_page)
{
    bool taken[4096] = {false};
    for (int i = 0; i < 16; i++) {
        uintptr_t place = (uintptr_t)map(buffer_with(0, 4 << 20, NULL), CL_MAP_READ, 0, 1) % 4096;
        cr_assert_not(taken[place]);
        taken[place] = true;
    }
}

Test(buffer, a_sub_buffer_is_a_window_on_its_parent)
{
    static char host[512];
    cl_mem parent = buffer_with(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, sizeof host, host);
    cl_mem part = KEEP(CL_MAKE(clCreateSubBuffer, parent, 0, REGION(256, 100)));
    write_buffer(part, "abc", 4);
    cr_assert_eq(map(parent, CL_MAP_READ, 0, sizeof host), host);
    cr_assert_str_eq(host + 256, "abc");

    cr_assert_eq(MEMORY_INFO(cl_mem, part, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
    cr_assert_eq(MEMORY_INFO(size_t, part, CL_MEM_OFFSET), 256);
    cr_assert_eq(MEMORY_INFO(size_t, part, CL_MEM_SIZE), 100);
    cr_assert_eq(MEMORY_INFO(void *, part, CL_MEM_HOST_PTR), host + 256);
    cr_assert_eq(MEMORY_INFO(cl_mem_flags, part, CL_MEM_FLAGS),
                 CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY);
}

Test(buffer, a_sub_buffer_must_lie_within_its_parent)
{
    cl_mem parent = make_buffer(512, NULL);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, REGION(256, 257));
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, REGION(256, SIZE_MAX - 255));
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                  NULL);
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, parent, 0, REGION(0, 0));
    CL_MAKE_FAILS(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0, REGION(64, 4));

    cl_mem part = KEEP(CL_MAKE(clCreateSubBuffer, parent, 0, REGION(0, 512)));
    CL_MAKE_FAILS(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, REGION(0, 4));
}

Test(buffer, a_sub_buffer_may_narrow_access_but_not_widen_it)
{
    cl_mem parent = buffer_with(CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY, 4, NULL);
    static const cl_mem_flags wider[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY,
                                         CL_MEM_HOST_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR};
    for (size_t i = 0; i < BT_COUNT(wider); i++)
        CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateSubBuffer, parent, wider[i], REGION(0, 4));

    cl_mem part = KEEP(CL_MAKE(clCreateSubBuffer, parent, CL_MEM_HOST_NO_ACCESS, REGION(0, 4)));
    cr_assert_eq(MEMORY_INFO(cl_mem_flags, part, CL_MEM_FLAGS),
                 CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
}

Test(buffer, host_access_flags_bind_transfers_and_maps)
{
    cl_mem unreadable = buffer_with(CL_MEM_HOST_WRITE_ONLY, 4, NULL);
    cl_mem unwritable = buffer_with(CL_MEM_HOST_READ_ONLY, 4, NULL);
    int value = 7;
    CL_FAILS(clEnqueueReadBuffer(cl.queue, unreadable, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
             CL_INVALID_OPERATION);
    CL_FAILS(clEnqueueWriteBuffer(cl.queue, unwritable, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
             CL_INVALID_OPERATION);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clEnqueueMapBuffer, cl.queue, unreadable, CL_TRUE,
                  CL_MAP_READ, 0, 4, 0, NULL, NULL);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clEnqueueMapBuffer, cl.queue, unwritable, CL_TRUE,
                  CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, 0, NULL, NULL);

    write_buffer(unreadable, &value, 4);
    CL_OK(clEnqueueCopyBuffer(cl.queue, unreadable, unwritable, 0, 0, 4, 0, NULL, NULL));
    cr_assert_eq(*map(unwritable, CL_MAP_READ, 0, 4), 7);
}

Test(buffer, mapping_gives_the_memory_that_the_host_lent)
{
    static char host[64];
    cl_mem buffer = buffer_with(CL_MEM_USE_HOST_PTR, 63, host + 1);
    cr_assert_eq(map(buffer, CL_MAP_WRITE, 10, 4), host + 11);
}

Test(buffer, live_mappings_are_counted_and_unmapped_in_any_order)
{
    enum { MAPPINGS = 20 };
    cl_mem buffer = make_buffer(MAPPINGS, NULL);
    char *pointers[MAPPINGS];
    for (int i = 0; i < MAPPINGS; i++)
        pointers[i] = map(buffer, CL_MAP_READ, i / 2, 1); /* each address twice */

    for (cl_uint i = 0; i < MAPPINGS; i++) {
        cr_assert_eq(MEMORY_INFO(cl_uint, buffer, CL_MEM_MAP_COUNT), MAPPINGS - i);
        CL_OK(unmap(buffer, pointers[i * 7 % MAPPINGS]));
    }
    CL_FAILS(unmap(buffer, pointers[0]), CL_INVALID_VALUE);
    cr_assert_eq(MEMORY_INFO(cl_uint, buffer, CL_MEM_MAP_COUNT), 0);
}

Test(buffer, a_map_that_fails_leaves_no_mapping)
{
    cl_mem buffer = make_buffer(8, NULL);
    cl_event failed = make_user_event();
    CL_OK(clSetUserEventStatus(failed, -1));

    CL_MAKE_FAILS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clEnqueueMapBuffer, cl.queue,
                  buffer, CL_TRUE, CL_MAP_READ, 0, 8, 1, &failed, NULL);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                  0, 0, NULL, NULL);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE,
                  CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 8, 0, NULL, NULL);
    cr_assert_eq(MEMORY_INFO(cl_uint, buffer, CL_MEM_MAP_COUNT), 0);
}

Test(buffer, migration_keeps_the_contents)
{
    cl_mem buffer = make_buffer(4, "abc");
    cl_event done;
    CL_OK(clEnqueueMigrateMemObjects(cl.queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
                                     &done));
    cr_assert_eq(CL_INFO(cl_command_type, clGetEventInfo, done, CL_EVENT_COMMAND_TYPE),
                 CL_COMMAND_MIGRATE_MEM_OBJECTS);
    KEEP(done);
    cr_assert_str_eq(map(buffer, CL_MAP_READ, 0, 4), "abc");
    CL_FAILS(clEnqueueMigrateMemObjects(cl.queue, 1, &buffer, 4, 0, NULL, NULL), CL_INVALID_VALUE);
    CL_FAILS(clEnqueueMigrateMemObjects(cl.queue, 0, &buffer, 0, 0, NULL, NULL), CL_INVALID_VALUE);
}

struct doubling {
    int count;
    int *values;
};

static void CL_CALLBACK double_values(void *arguments)
{
    const struct doubling *job = arguments;
    for (int i = 0; i < job->count; i++)
        job->values[i] *= 2;
}

Test(buffer, a_native_kernel_gets_a_copy_of_its_arguments_with_addresses_for_buffers)
{
    int values[] = {1, 2, 3};
    cl_mem buffer = make_buffer(sizeof values, values);
    cl_event blocker = make_user_event();
    struct doubling job = {2, (int *)buffer};
    const void *inside = &job.values, *outside = (char *)inside + 1;

    CL_FAILS(clEnqueueNativeKernel(cl.queue, double_values, &job, sizeof job, 1, &buffer, &outside,
                                   0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueNativeKernel(cl.queue, double_values, &job, 0, 0, NULL, NULL, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_FAILS(clEnqueueNativeKernel(cl.queue, NULL, NULL, 0, 0, NULL, NULL, 0, NULL, NULL),
             CL_INVALID_VALUE);
    CL_OK(clEnqueueNativeKernel(cl.queue, double_values, &job, sizeof job, 1, &buffer, &inside, 1,
                                &blocker, NULL));
    job.count = 0;
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    read_buffer(buffer, values, sizeof values);
    cr_assert_arr_eq(values, ((int[]){2, 4, 3}), sizeof values);
}

Test(buffer, a_map_may_both_write_and_invalidate)
{
    int value = 0;
    cl_mem buffer = make_buffer(sizeof value, NULL);
    int *mapped =
        CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE,
                CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, 0, sizeof value, 0, NULL, NULL);
    *mapped = 5;
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
    read_buffer(buffer, &value, sizeof value);
    cr_assert_eq(value, 5);
}
