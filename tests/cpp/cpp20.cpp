// What C++20 adds, without <CL/opencl.hpp>.
#include "rig.hpp"

#include <poll.h>
#include <thread>

Test(stop_tokens, are_triggers_that_lapse_with_their_object, .timeout = 60)
{
    Rig rig;
    std::stop_source source;
    sched::Event spared = rig.user_event(), command = rig.stuck();
    sched::cancel_on(spared, sched::StopTrigger(rig.context, source.get_token()));
    sched::StopTrigger trigger(rig.context, source.get_token());
    sched::cancel_on(command, trigger);
    cr_assert(!sched::wait_any({spared, command}, 1ms));

    source.request_stop();
    cr_assert(end_of(command) == CL_CANCELLED_EXT);
    cr_assert(sched::status(spared) == CL_SUBMITTED);
    cr_assert(sched::status(sched::StopTrigger(rig.context, source.get_token())) == CL_COMPLETE);
}

Test(stop_tokens, stop_a_scope_before_or_during_its_wait, .timeout = 60)
{
    Rig rig;
    std::stop_source source;
    {
        sched::Scope scope(rig.queue, 1h, source.get_token());
        sched::Event command = rig.stuck();
        std::jthread stopper([&] {
            std::this_thread::sleep_for(2ms);
            source.request_stop();
        });
        cr_assert(!scope.finish() && sched::status(command) == CL_CANCELLED_EXT);
    }
    sched::Scope scope(rig.queue, source.get_token());
    cr_assert(end_of(rig.stuck()) == CL_CANCELLED_EXT);
}

// Starts at once, and is destroyed with this object.
struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::abort();
        }
    };

    std::coroutine_handle<> coroutine;

    ~Task()
    {
        coroutine.destroy();
    }
};

static Task await_status(sched::Dispatcher &dispatcher, cl_event event, cl_int &status)
{
    auto thread = std::this_thread::get_id();
    status = co_await dispatcher.wait(event);
    cr_assert(std::this_thread::get_id() == thread);
}

Test(coroutines, go_on_from_the_loop_with_the_status_unless_destroyed, .timeout = 60)
{
    Rig rig;
    sched::Dispatcher dispatcher(rig.platform);
    sched::Event shared = rig.user_event(), ended = sched::timer(rig.context, 0s);
    cl_int statuses[] = {1, 1, 1, 1};
    await_status(dispatcher, shared.get(), statuses[0]); // destroyed while it waits
    Task tasks[] = {await_status(dispatcher, shared.get(), statuses[1]),
                    await_status(dispatcher, shared.get(), statuses[2]),
                    await_status(dispatcher, ended.get(), statuses[3])};
    sched::cancel(shared);
    for (const Task &task : tasks)
        cr_assert(!task.coroutine.done());

    for (pollfd ready{dispatcher.fd(), POLLIN, 0}; !dispatcher.empty(); dispatcher.dispatch())
        cr_assert(poll(&ready, 1, -1) == 1);
    cr_assert(statuses[0] == 1 && statuses[3] == CL_COMPLETE);
    cr_assert(statuses[1] == CL_CANCELLED_EXT && statuses[2] == CL_CANCELLED_EXT);
}
