// Three requests as C++20 coroutines on one thread, whose loop is a plain poll(). One is answered,
// one runs into its deadline, and one is stopped through a std::stop_token.
#include "collatz.h"

#include <CL/cl_ext_sched.hpp>
#include <cstdio>
#include <poll.h>

namespace sched = cl::sched;
using namespace std::chrono_literals;

// The least that a coroutine needs. Any library's task type serves as well.
struct Detached {
    struct promise_type {
        Detached get_return_object()
        {
            return {};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::terminate();
        }
    };
};

static Detached serve(sched::Dispatcher &dispatcher, const char *name, cl_uint number,
                      std::chrono::milliseconds limit, std::stop_token stop)
{
    cl_uint steps = 0; // before the scope, so that it outlives the commands
    cl_command_queue queue = new_queue(0, 0);
    sched::Scope scope(queue, limit, stop);
    CL(clReleaseCommandQueue(queue));

    enqueue_collatz(scope.get(), number, &steps);
    cl_int status = co_await dispatcher.wait(scope.marker());
    if (status == CL_COMPLETE)
        std::printf("%s: %u steps\n", name, steps);
    else
        std::printf("%s: %s\n", name, stop.stop_requested() ? "stopped" : "timed out");
}

static Detached stop_later(sched::Dispatcher &dispatcher, std::stop_source &source)
{
    co_await dispatcher.wait(sched::timer(context, 20ms));
    source.request_stop();
}

int main()
try {
    REQUIRE(open_device());
    sched::Dispatcher dispatcher(platform);
    std::stop_source source;
    serve(dispatcher, "quick", 27, 1min, {});
    serve(dispatcher, "endless", 0, 50ms, {});
    serve(dispatcher, "unwanted", 0, 1min, source.get_token());
    stop_later(dispatcher, source);

    pollfd ready{dispatcher.fd(), POLLIN, 0}; // beside any other descriptors
    while (!dispatcher.empty())
        if (poll(&ready, 1, -1) == 1)
            dispatcher.dispatch();
} catch (const std::exception &error) {
    fail(error.what(), __FILE__, __LINE__);
}
