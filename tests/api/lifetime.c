/* When objects go, and what their destructor callbacks see. */
#include "support/support.h"

#include <CL/cl_ext_sched.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

CL_SUITE(lifetime);

static char order[8];
static size_t order_length;

static void CL_CALLBACK note_memory(BT_UNUSED cl_mem memory, void *letter)
{
    order[order_length++] = *(char *)letter;
}

static void CL_CALLBACK note_context(BT_UNUSED cl_context context, void *letter)
{
    note_memory(NULL, letter);
}

Test(lifetime, destructors_run_newest_first_and_children_before_parents)
{
    cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl_mem parent = CL_MAKE(clCreateBuffer, context, 0, 256, NULL);
    cl_mem part = CL_MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){0, 4});
    CL_OK(clSetContextDestructorCallback(context, note_context, "e"));
    CL_OK(clSetContextDestructorCallback(context, note_context, "d"));
    CL_OK(clSetMemObjectDestructorCallback(parent, note_memory, "c"));
    CL_OK(clSetMemObjectDestructorCallback(part, note_memory, "b"));
    CL_OK(clSetMemObjectDestructorCallback(part, note_memory, "a"));
    CL_FAILS(clSetMemObjectDestructorCallback(part, NULL, NULL), CL_INVALID_VALUE);

    CL_OK(clReleaseContext(context));
    CL_OK(clReleaseMemObject(parent));
    CL_FAILS(clReleaseContext(context), CL_INVALID_CONTEXT);
    CL_FAILS(clReleaseMemObject(parent), CL_INVALID_MEM_OBJECT);
    cr_assert_str_eq(order, "");
    CL_OK(clReleaseMemObject(part));
    cr_assert_str_eq(order, "abcde");
}

Test(lifetime, a_program_that_only_its_kernel_keeps_cannot_be_released_again)
{
    const char *source = "kernel void k() {}";
    cl_program program = CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = make_kernel(program, "k");
    CL_OK(clReleaseProgram(program));
    CL_FAILS(clReleaseProgram(program), CL_INVALID_PROGRAM);
    cr_assert_eq(CL_INFO(cl_uint, clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT), 0);
    launch(kernel, 1, 0);
}

static sem_t destroyed;
static pthread_t destroyer;

static void CL_CALLBACK announce(BT_UNUSED cl_mem memory, BT_UNUSED void *user_data)
{
    destroyer = pthread_self();
    sem_post(&destroyed);
}

/* Leaves a read that waits for `blocker` as the only user of a buffer. */
static cl_event read_released_buffer(cl_event blocker, char text[4])
{
    cl_event read;
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, 4, "abc");
    sem_init(&destroyed, false, 0);
    CL_OK(clSetMemObjectDestructorCallback(buffer, announce, NULL));
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, 4, text, 1, &blocker, &read));
    CL_OK(clReleaseMemObject(buffer));
    cr_assert_neq(sem_trywait(&destroyed), 0);
    return KEEP(read);
}

Test(lifetime, a_command_keeps_its_buffer_until_it_ends)
{
    char text[4] = "";
    cl_event blocker = make_user_event();
    read_released_buffer(blocker, text);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    sem_wait(&destroyed);
    cr_assert_str_eq(text, "abc");
}

Test(lifetime, a_destructor_does_not_run_inside_a_cancel)
{
    char text[4] = "";
    clCancelEvent_fn cancel =
        clGetExtensionFunctionAddressForPlatform(cl.platform, "clCancelEvent");
    CL_OK(cancel(read_released_buffer(make_user_event(), text)));
    sem_wait(&destroyed);
    cr_assert_not(pthread_equal(destroyer, pthread_self()));
}

Test(lifetime, a_context_that_only_its_buffer_holds_can_be_retained_again)
{
    cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl_mem buffer = CL_MAKE(clCreateBuffer, context, 0, 4, NULL);
    CL_OK(clSetContextDestructorCallback(context, note_context, "a"));
    CL_OK(clReleaseContext(context));

    CL_OK(clRetainContext(CL_INFO(cl_context, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT)));
    CL_OK(clReleaseMemObject(buffer));
    cr_assert_str_eq(order, "");
    CL_OK(clReleaseContext(context));
    cr_assert_str_eq(order, "a");
}

static bool is_mapped(void *address)
{
    char *page = (char *)address - (uintptr_t)address % 4096;
    return mincore(page, 1, &(unsigned char){0}) == 0;
}

Test(lifetime, large_blocks_are_reused_and_go_with_their_context)
{
    NOT_ON_GPU("its blocks are the driver's");
    cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    char *first = clSVMAlloc(context, 0, 4 << 20, 0);
    clSVMFree(context, first);
    cr_assert(is_mapped(first));

    char *larger = clSVMAlloc(context, 0, 6 << 20, 0), *again = clSVMAlloc(context, 0, 4 << 20, 0);
    cr_assert((uintptr_t)again / 4096 == (uintptr_t)first / 4096);
    clSVMFree(context, again);
    clSVMFree(context, larger);
    CL_OK(clReleaseContext(context));
    cr_assert(!is_mapped(first) && !is_mapped(larger));
}
