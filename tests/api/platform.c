/* The library as the loader sees it, the platform, and the device's description. */
#include "support/support.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

CL_SUITE(platform);

#define DEVICE_INFO(type, name) CL_INFO(type, clGetDeviceInfo, cl.device, name)

static const char *device_text(cl_device_info name)
{
    static char text[2048]; /* as much as clients allow for the extensions */
    size_t size;
    CL_OK(clGetDeviceInfo(cl.device, name, sizeof text, text, &size));
    cr_assert_eq(size, strlen(text) + 1);
    return text;
}

Test(platform, no_dispatch_slot_is_null_or_leads_back_to_the_loader)
{
    void **slots = *(void ***)cl.platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *slots; i++) {
        Dl_info owner;
        cr_assert(slots[i] && dladdr(slots[i], &owner), "slot %zu", i);
        cr_assert(strstr(owner.dli_fname, "libbaton"), "slot %zu is in %s", i, owner.dli_fname);
    }
}

/* A loader calls the slots that it knows, whatever the platform's version. */
Test(platform, slots_of_later_versions_answer)
{
    enum { SUGGESTED_LOCAL_WORK_SIZE = 149 };
    void **slots = *(void ***)cl.queue;
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest = slots[SUGGESTED_LOCAL_WORK_SIZE];
    cl_kernel kernel =
        build_kernel("__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k() {}", "");
    size_t local_size = 0;
    CL_OK(suggest(cl.queue, kernel, 1, NULL, &(size_t){1024}, &local_size));
    cr_assert_eq(local_size, 8);

    for (size_t i = SUGGESTED_LOCAL_WORK_SIZE + 1; i < 512; i++)
        CL_FAILS(((cl_int (*)(cl_command_queue))slots[i])(cl.queue), CL_INVALID_OPERATION);
}

Test(platform, the_library_keeps_its_entry_points_to_itself)
{
    ONLY_ON_CPU("another library is loaded");
    void *library = dlopen(BATON_BUILD_DIR "/libbaton.so", RTLD_NOW | RTLD_NOLOAD);
    cr_assert_not_null(library);
    cr_assert_not_null(dlsym(library, "clGetExtensionFunctionAddress"));
    cr_assert_null(dlsym(library, "clGetDeviceIDs"));
    cr_assert_null(dlsym(library, "bt_dispatch"));
    dlclose(library);
}

static int is_compiler_library(struct dl_phdr_info *library, BT_UNUSED size_t size,
                               BT_UNUSED void *data)
{
    return strstr(library->dlpi_name, "libLLVM") || strstr(library->dlpi_name, "libclang-");
}

Test(platform, brings_no_compiler_into_the_process)
{
    cr_assert_eq(dl_iterate_phdr(is_compiler_library, NULL), 0);
}

Test(platform, finds_extension_functions_by_name)
{
    static const char *const names[] = {"clCancelEvent", "clCreateCommandQueueWithPropertiesKHR",
                                        "clGetKernelSuggestedLocalWorkSizeKHR",
                                        "clGetKernelSuggestedLocalWorkSize"};
    for (size_t i = 0; i < BT_COUNT(names); i++)
        cr_assert(clGetExtensionFunctionAddressForPlatform(cl.platform, names[i]), "%s", names[i]);
    cr_assert_null(clGetExtensionFunctionAddressForPlatform(cl.platform, "clNoSuchThing"));
}

Test(platform, queries_follow_the_size_rules)
{
    char name[8] = "#######";
    size_t size;
    CL_OK(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, 0, NULL, &size));
    cr_assert_eq(size, sizeof "Baton");
    CL_FAILS(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, size - 1, name, NULL),
             CL_INVALID_VALUE);
    cr_assert_str_eq(name, "#######");
    CL_OK(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    cr_assert_arr_eq(name, "Baton\0#", sizeof name);
    CL_FAILS(clGetPlatformInfo(cl.platform, 0x7777, sizeof name, name, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetDeviceInfo(cl.device, 0x7777, sizeof name, name, NULL), CL_INVALID_VALUE);
}

Test(platform, has_one_device_and_it_is_a_cpu)
{
    ONLY_ON_CPU("this platform has three");
    static const cl_device_type matching[] = {(cl_device_type)-1, CL_DEVICE_TYPE_ALL,
                                              CL_DEVICE_TYPE_DEFAULT,
                                              CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU};
    cl_device_id device;
    cl_uint count;
    for (size_t i = 0; i < BT_COUNT(matching); i++) {
        CL_OK(clGetDeviceIDs(cl.platform, matching[i], 1, &device, &count));
        cr_assert(count == 1 && device == cl.device);
    }
    CL_FAILS(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_GPU, 1, &device, &count),
             CL_DEVICE_NOT_FOUND);
    cr_assert_eq(count, 0);
    CL_FAILS(clGetDeviceIDs(cl.platform, 0, 1, &device, NULL), CL_INVALID_DEVICE_TYPE);
    CL_FAILS(clGetDeviceIDs(cl.platform, 1 << 20, 1, &device, NULL), CL_INVALID_DEVICE_TYPE);
    CL_FAILS(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 0, &device, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 1, NULL, NULL), CL_INVALID_VALUE);
    cr_assert_eq(DEVICE_INFO(cl_device_type, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
}

Test(platform, the_device_answers_every_query_of_the_standard)
{
    for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
         name++) {
        size_t size;
        cr_assert_eq(clGetDeviceInfo(cl.device, name, 0, NULL, &size), CL_SUCCESS, "0x%x", name);
    }
}

Test(platform, version_strings_have_the_form_that_clients_parse)
{
    cr_assert_arr_eq(device_text(CL_DEVICE_VERSION), "OpenCL 3.1 ", 11);
    cr_assert_arr_eq(device_text(CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 1.2 ", 13);
    cr_assert_str_eq(device_text(CL_DRIVER_VERSION), BATON_VERSION);
}

Test(platform, both_lists_of_extensions_agree)
{
    cl_name_version versioned[64];
    char joined[2048] = "";
    size_t size;
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof versioned, versioned,
                          &size));
    for (size_t i = 0; i < size / sizeof *versioned; i++)
        snprintf(strchr(joined, '\0'), sizeof joined - strlen(joined), "%s%s", i ? " " : "",
                 versioned[i].name);
    cr_assert_str_eq(device_text(CL_DEVICE_EXTENSIONS), joined);
    cr_assert(strstr(joined, "cl_ext_sched"));
}

Test(platform, limits_meet_the_full_profile)
{
    cl_ulong memory = DEVICE_INFO(cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE);
    cl_ulong allocation = DEVICE_INFO(cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    cr_assert(allocation >= memory / 4 && allocation <= memory);
    cr_assert_geq(DEVICE_INFO(cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE), 32 << 10);
    cr_assert_geq(DEVICE_INFO(cl_ulong, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), 64 << 10);
    cr_assert_geq(DEVICE_INFO(cl_uint, CL_DEVICE_MEM_BASE_ADDR_ALIGN), 8 * sizeof(cl_long16));
    cr_assert_geq(DEVICE_INFO(size_t, CL_DEVICE_IMAGE2D_MAX_WIDTH), 16384);
    cr_assert_geq(DEVICE_INFO(size_t, CL_DEVICE_PRINTF_BUFFER_SIZE), 1 << 20);
}

static cl_ulong monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ul + now.tv_nsec;
}

Test(platform, both_timers_are_the_monotonic_clock)
{
    cl_ulong device, host, later, before = monotonic_ns();
    CL_OK(clGetDeviceAndHostTimer(cl.device, &device, &host));
    CL_OK(clGetHostTimer(cl.device, &later));
    cr_assert(before <= device && device == host && host <= later && later <= monotonic_ns());
    CL_FAILS(clGetHostTimer(cl.device, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetDeviceAndHostTimer(cl.device, NULL, &host), CL_INVALID_VALUE);
}

Test(platform, absent_features_say_so)
{
    cr_assert_eq(DEVICE_INFO(cl_bool, CL_DEVICE_PIPE_SUPPORT), CL_FALSE);
    cr_assert_eq(DEVICE_INFO(cl_bitfield, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), 0);

    cl_mem buffer = make_buffer(4, NULL);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clCreatePipe, cl.context, 0, 4, 4, NULL);
    CL_MAKE_FAILS(CL_INVALID_CONTEXT, clCreateFromGLBuffer, cl.context, 0, 1);
    CL_FAILS(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    CL_FAILS(clGetGLObjectInfo(buffer, NULL, NULL), CL_INVALID_GL_OBJECT);
    CL_FAILS(clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue), CL_INVALID_OPERATION);
}
