// What C++17 has, beside <CL/opencl.hpp>.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include "rig.hpp"

#include <poll.h>
#include <unistd.h>

static cl_uint references_of(cl_event event)
{
    cl_uint count = 0;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    return count;
}

Test(events, take_and_become_the_classes_of_opencl_hpp, .timeout = 60)
{
    Rig rig;
    cl::Context context(rig.context, true);
    cl::CommandQueue queue(rig.queue, true);
    cl::UserEvent token(context);
    std::vector<cl::Event> gates{sched::timer(context, 1h), token};
    cl::Event command, soon;
    soon = sched::timer(context, 1ms);
    queue.enqueueMarkerWithWaitList(&gates, &command);

    cr_assert(sched::wait_any({command, token.get(), soon, rig.user_event()}) == 2);
    cr_assert(!sched::wait_any(gates, 0s));
    cr_assert(sched::progress(command).done == 0 && sched::progress(command).total == 1);
    sched::cancel_queue(queue);
    cr_assert(sched::status(command) == CL_CANCELLED_EXT);

    sched::EventSet set(cl::Platform(rig.platform));
    set.add(command);
    cr_assert(set.size() == 1);
    sched::Scope scope(queue, token);
    token.setStatus(CL_COMPLETE);
    cr_assert(scope.cancelled());
}

Test(events, have_the_text_of_a_fault, .timeout = 60)
{
    Rig rig;
    cl::Context context(rig.context, true);
    cl::Program program(context, "kernel void k(global int *p) { *p = 0; }");
    program.build("-baton-check");
    cl::Kernel kernel(program, "k");
    kernel.setArg(0, cl::Buffer());
    cl::Event launch;
    cl::CommandQueue(rig.queue, true).enqueueNDRangeKernel(kernel, {}, 1, {}, nullptr, &launch);
    sched::wait_any(launch);
    cr_assert(sched::fault_text(launch) == "<source>:1: kernel k, work-item (0, 0, 0): write of 4 "
                                           "bytes at offset 0 of `p`, which is NULL");
    cr_assert(sched::fault_text(rig.user_event()).empty());
}

Test(events, own_one_reference_each, .timeout = 60)
{
    Rig rig;
    sched::Event event = rig.user_event(), copy = event;
    cr_assert(references_of(event.get()) == 2);
    sched::Event moved = std::move(copy);
    cr_assert(references_of(event.get()) == 2);
    cr_assert(!*moved.out());
    cr_assert(references_of(event.get()) == 1);
}

Test(events, take_any_duration_or_steady_time, .timeout = 60)
{
    Rig rig;
    sched::Event never = sched::timer(rig.context, std::chrono::hours::max());
    auto start = Clock::now();
    cr_assert(!sched::wait_any(never, 2.5ms));
    cr_assert(Clock::now() >= start + 2500us);
    cr_assert(!sched::wait_any(never, -1s));
    cr_assert(!sched::wait_any(never, Clock::time_point::min()));

    auto time = Clock::now() + 3ms;
    sched::Event soon = sched::timer(rig.context, time);
    cr_assert(sched::wait_any({never, soon}, Clock::time_point::max()) == 1U);
    cr_assert(Clock::now() >= time);
}

Test(events, are_cancelled_and_settle, .timeout = 60)
{
    Rig rig;
    int ends[2];
    cr_assert(pipe(ends) == 0);
    sched::Event first = rig.stuck(), second = rig.stuck();
    sched::Event settled = sched::settled(rig.context, second);
    sched::cancel(second);
    sched::cancel_on(first, sched::fd_event(rig.context, ends[0]));
    cr_assert(!sched::wait_any({first, settled}, 2ms));
    close(ends[1]);
    cr_assert(end_of(settled) == CL_COMPLETE);
    cr_assert(sched::status(first) == CL_CANCELLED_EXT);

    sched::set_cancel_trigger(rig.queue, settled);
    cr_assert(end_of(rig.behind(settled)) == CL_CANCELLED_EXT);
    sched::set_cancel_trigger(rig.queue, nullptr);
    cr_assert(end_of(rig.behind(settled)) == CL_COMPLETE);
    cr_assert(error_of([] { sched::cancel(sched::Event()); }) == CL_INVALID_EVENT);
    cr_assert(error_of([&] { sched::fd_event(rig.context, -1); }) == CL_INVALID_VALUE);
}

Test(sets, deliver_owned_events, .timeout = 60)
{
    Rig rig;
    sched::Event kept = rig.user_event(), removed = rig.user_event();
    sched::EventSet set(rig.platform), same = set;
    set.add(kept, &rig);
    same.add(removed);
    cr_assert(error_of([&] { set.add(kept); }) == CL_INVALID_OPERATION);
    cr_assert(set.remove(removed) && !set.remove(removed));
    cr_assert(!set.wait(1ms));

    set.cancel();
    pollfd ready{set.fd(), POLLIN, 0};
    cr_assert(poll(&ready, 1, -1) == 1);
    auto done = set.wait();
    cr_assert(done && done->event.get() == kept.get() && done->user_data == &rig &&
              done->status == CL_CANCELLED_EXT);
    done.reset();
    cr_assert(references_of(kept.get()) == 1);
}

Test(scopes, finish_says_whether_the_deadline_was_kept, .timeout = 60)
{
    Rig rig;
    {
        sched::Scope scope(rig.queue, 2ms);
        sched::Event command = rig.stuck();
        cr_assert(scope.cancellable() && !scope.finish());
        cr_assert(sched::status(command) == CL_CANCELLED_EXT);
        cr_assert(end_of(scope.marker()) == CL_CANCELLED_EXT);
    }
    sched::Scope scope(rig.queue, 1h);
    sched::Event command = rig.behind(sched::timer(rig.context, 2ms));
    cr_assert(scope.finish() && sched::status(command) == CL_COMPLETE);
    cr_assert(end_of(scope.marker()) == CL_COMPLETE);
    scope.cancel();
    cr_assert(scope.cancelled() && end_of(rig.stuck()) == CL_CANCELLED_EXT);
}

Test(scopes, cancel_what_is_left_and_give_the_queue_back, .timeout = 60)
{
    Rig rig;
    sched::Event command;
    cr_assert(error_of([&] {
                  sched::Scope scope(rig.queue);
                  command = rig.stuck();
                  throw sched::Error(-1, "a library");
              }) == -1);
    cr_assert(sched::status(command) == CL_CANCELLED_EXT);
    cr_assert(end_of(rig.behind(sched::timer(rig.context, 0s))) == CL_COMPLETE);
}

Test(scopes, let_the_work_end_where_it_cannot_be_cancelled, .timeout = 60)
{
    const char *pocl = "/etc/OpenCL/vendors/pocl.icd";
    if (access(pocl, R_OK) != 0)
        cr_skip_test("PoCL is not installed");
    setenv("POCL_CACHE_DIR", BATON_BUILD_DIR "/pocl-cache", true);
    Rig rig(pocl);
    sched::Scope scope(rig.queue, 0s);
    sched::Event command = rig.behind(sched::timer(rig.context, 2ms));
    scope.cancel();
    cr_assert(!scope.cancellable() && scope.finish());
    cr_assert(sched::status(command) == CL_COMPLETE);
}

Test(dispatchers, run_each_handler_once_and_survive_one_that_throws, .timeout = 60)
{
    Rig rig;
    sched::Dispatcher dispatcher(rig.platform);
    sched::Event event = rig.user_event();
    std::string log;
    dispatcher.then(event, [](cl_int status) { throw sched::Error(status, "a handler"); });
    dispatcher.then(event, [&](cl_int) {
        log += 'a';
        dispatcher.then(event, [&](cl_int) { log += 'c'; });
    });
    dispatcher.then(event, [&](cl_int) { log += 'b'; });
    cr_assert(error_of([&] { dispatcher.then(nullptr, {}); }) == CL_INVALID_EVENT);
    cr_assert(dispatcher.dispatch() == 0);

    sched::cancel(event);
    cr_assert(error_of([&] { dispatcher.dispatch(sched::forever); }) == CL_CANCELLED_EXT);
    while (!dispatcher.empty())
        cr_assert(dispatcher.dispatch(sched::forever) <= 2);
    cr_assert(log == "abc");
}
