// Two requests in Qt's event loop. One is answered, and a QTimer cancels the other, as a button
// would. It needs only Qt Core, and no moc.
#include "collatz.h"

#include <CL/cl_ext_sched.hpp>
#include <QCoreApplication>
#include <QSocketNotifier>
#include <QTimer>
#include <cstdio>

namespace sched = cl::sched;

class Request
{
  public:
    Request(sched::Dispatcher &dispatcher, const char *name, cl_uint number)
        : scope_(new_queue(0, 0))
    {
        CL(clReleaseCommandQueue(scope_.get())); // the scope has its own reference
        enqueue_collatz(scope_.get(), number, &steps_);
        dispatcher.then(scope_.marker(), [this, name](cl_int status) {
            if (status == CL_COMPLETE)
                std::printf("%s: %u steps\n", name, steps_);
            else
                std::printf("%s: stopped\n", name);
        });
    }

    void cancel()
    {
        scope_.cancel();
    }

  private:
    cl_uint steps_ = 0; // before the scope, so that it outlives the commands
    sched::Scope scope_;
};

int main(int argc, char **argv)
try {
    QCoreApplication application(argc, argv);
    REQUIRE(open_device());

    sched::Dispatcher dispatcher(platform);
    QSocketNotifier notifier(dispatcher.fd(), QSocketNotifier::Read);
    QObject::connect(&notifier, &QSocketNotifier::activated, [&] {
        dispatcher.dispatch();
        if (dispatcher.empty())
            QCoreApplication::quit();
    });

    Request quick(dispatcher, "quick", 27), unwanted(dispatcher, "unwanted", 0);
    QTimer::singleShot(50, [&] { unwanted.cancel(); });
    return QCoreApplication::exec();
} catch (const std::exception &error) {
    fail(error.what(), __FILE__, __LINE__);
}
