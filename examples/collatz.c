#include "collatz.h"

static const char source[] = "kernel void collatz(uint number, global uint *result) {\n"
                             "    uint steps = 0;\n"
                             "    for (ulong n = number; n != 1; steps++)\n"
                             "        n = n % 2 ? 3 * n + 1 : n / 2;\n"
                             "    *result = steps;\n"
                             "}\n";

void enqueue_collatz(cl_command_queue queue, cl_uint number, cl_uint *steps)
{
    static cl_kernel kernel;
    if (!kernel)
        kernel = new_kernel(build_program(source), "collatz");

    cl_mem result = new_zeroed_buffer(sizeof *steps);
    CL(clSetKernelArg(kernel, 0, sizeof number, &number));
    CL(clSetKernelArg(kernel, 1, sizeof result, &result));
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, result, CL_FALSE, 0, sizeof *steps, steps, 0, NULL, NULL));
    CL(clReleaseMemObject(result));
}
