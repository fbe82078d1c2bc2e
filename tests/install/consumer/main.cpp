// Needs the installed C++ header, and no other of OpenCL's C++ headers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext_sched.hpp>

int main()
{
    using namespace std::chrono_literals;
    cl_context context =
        clCreateContextFromType(nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr, nullptr);
    return cl::sched::wait_any({cl::sched::timer(context, 1h), cl::sched::timer(context, 1ms)}) !=
           1;
}
