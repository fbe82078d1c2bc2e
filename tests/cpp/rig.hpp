// A device and a queue in raw handles, for the length of a test.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl_ext_sched.hpp>
#include <criterion/criterion.h>
#include <cstdlib>

namespace sched = cl::sched;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Rig {
    cl_platform_id platform = nullptr;
    cl_context context;
    cl_command_queue queue;

    explicit Rig(const char *vendors = BATON_BUILD_DIR)
    {
        setenv("OCL_ICD_VENDORS", vendors, true);
        setenv("BATON_DEVICES", "cpu", true);
        cl_device_id device = nullptr;
        clGetPlatformIDs(1, &platform, nullptr);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
        cr_assert(queue);
    }

    ~Rig()
    {
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    sched::Event user_event() const
    {
        return sched::Event(clCreateUserEvent(context, nullptr));
    }

    // A command that waits for `gate`.
    sched::Event behind(const sched::Event &gate) const
    {
        sched::Event event;
        cl_event list = gate.get();
        cr_assert(clEnqueueMarkerWithWaitList(queue, 1, &list, event.out()) == CL_SUCCESS);
        return event;
    }

    // A command that only a cancel ends.
    sched::Event stuck() const
    {
        return behind(sched::timer(context, sched::forever));
    }
};

inline cl_int end_of(const sched::Event &event)
{
    sched::wait_any(event);
    return sched::status(event);
}

template <class Action> cl_int error_of(const Action &action)
{
    try {
        action();
    } catch (const sched::Error &error) {
        return error.code();
    }
    return CL_SUCCESS;
}
