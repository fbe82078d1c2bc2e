/* Races an endless kernel against a timer, and cancels the loser.
 *
 *     cc first_steps.c -lcl_ext_sched -lOpenCL
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext_sched.h>
#include <stdio.h>

int main(void)
{
    const char *source = "kernel void spin(void) { for (;;) {} }";
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel spin = clCreateKernel(program, "spin", NULL);

    cl_event events[2] = {NULL, clCreateTimerEvent(context, 0, 200000000, NULL)};
    cl_uint first = 0;
    clEnqueueNDRangeKernel(queue, spin, 1, NULL, &(size_t){1}, NULL, 0, NULL, &events[0]);
    clWaitForAnyEvent(2, events, CL_WAIT_FOREVER_EXT, &first); /* the timer, after 0.2 s */
    clCancelEvent(events[0]);                                  /* stops it inside its loop */
    clFinish(queue);

    cl_int status = 0;
    clGetEventInfo(events[0], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    puts(status == CL_CANCELLED_EXT ? "the kernel was cancelled" : "something went wrong");
    return first != 1 || status != CL_CANCELLED_EXT;
}
