/* Needs all of an installation: the header, the link library, the runtime and its compiler. An
 * error anywhere leaves the answer at 0. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext_sched.h>
#include <stdio.h>

int main(void)
{
    const char *source = "kernel void answer(global int *out) { *out = 42; }";
    cl_device_id device = NULL;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "answer", NULL);

    int answer = 0;
    cl_event done = NULL;
    clSetKernelArgSVMPointer(kernel, 0, &answer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &done);
    cl_int err = clWaitForAnyEvent(1, &done, CL_WAIT_FOREVER_EXT, NULL);
    printf("status %d, answer %d\n", err, answer);
    return err != CL_SUCCESS || answer != 42;
}
