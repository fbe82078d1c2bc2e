// cl_ext_sched for C++17, with stop tokens and co_await from C++20. docs/cpp.md is the reference.
//
// Link with -lcl_ext_sched. Wherever an event, a queue or a context is wanted, a raw handle serves,
// and so does anything whose get() gives one, such as the classes of <CL/opencl.hpp>. If you use
// that header, include it first: it chooses the version of OpenCL.
//
// SPDX-License-Identifier: MIT
#ifndef CL_EXT_SCHED_HPP
#define CL_EXT_SCHED_HPP

#include <CL/cl_ext_sched.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#if __cplusplus >= 202002L && __has_include(<stop_token>)
#include <stop_token>
#endif
#if defined(__cpp_impl_coroutine) && __has_include(<coroutine>)
#include <coroutine>
#endif

namespace cl::sched
{

// What every failed call throws. Timeouts and cancelled events are results, not errors.
class Error : public std::runtime_error
{
  public:
    Error(cl_int code, const char *call)
        : std::runtime_error(call + (" failed with " + std::to_string(code))), code_(code)
    {
    }

    cl_int code() const noexcept
    {
        return code_;
    }

  private:
    cl_int code_;
};

// ---- Parameters. Callers never name these types. ----

namespace detail
{

inline void check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS)
        throw Error(code, call);
}

// Calls a function whose last parameter is errcode_ret.
template <class Function, class... Arguments>
auto make(const char *call, Function function, Arguments... arguments)
{
    cl_int code = CL_SUCCESS;
    auto handle = function(arguments..., &code);
    check(code, call);
    return handle;
}

template <class Answer> Answer event_info(cl_event event, cl_event_info name)
{
    Answer answer{};
    check(clGetEventInfo(event, name, sizeof answer, &answer, nullptr), "clGetEventInfo");
    return answer;
}

template <class Owner> auto handle_of(const Owner &owner, int) -> std::decay_t<decltype(owner())>
{
    return owner();
}

// Second choice, since cl::Platform::get() means something else.
template <class Owner>
auto handle_of(const Owner &owner, long) -> std::decay_t<decltype(owner.get())>
{
    return owner.get();
}

// A handle that is borrowed for the length of a call.
template <class Handle> struct Borrowed {
    Handle handle;

    Borrowed(Handle raw) noexcept : handle(raw)
    {
    }

    template <class Owner, class = std::enable_if_t<std::is_same_v<
                               decltype(handle_of(std::declval<const Owner &>(), 0)), Handle>>>
    Borrowed(const Owner &owner) : handle(handle_of(owner, 0))
    {
    }
};

using AnyEvent = Borrowed<cl_event>;
using AnyQueue = Borrowed<cl_command_queue>;
using AnyContext = Borrowed<cl_context>;

// One event, a braced list of them, or a range.
class EventList
{
  public:
    EventList(std::initializer_list<AnyEvent> events)
    {
        append(events);
    }

    template <class Events> EventList(const Events &events)
    {
        if constexpr (std::is_convertible_v<const Events &, AnyEvent>)
            handles_.push_back(AnyEvent(events).handle);
        else
            append(events);
    }

    cl_uint size() const noexcept
    {
        return static_cast<cl_uint>(handles_.size());
    }

    const cl_event *data() const noexcept
    {
        return handles_.data();
    }

  private:
    template <class Events> void append(const Events &events)
    {
        for (const auto &event : events)
            handles_.push_back(AnyEvent(event).handle);
    }

    std::vector<cl_event> handles_;
};

// A duration from now, or a time on the steady clock, which is the extension's. Either is rounded
// up, so that nothing is early, and saturates, so that max() means for good.
struct Time {
    cl_ulong from_now;

    template <class Rep, class Period> Time(std::chrono::duration<Rep, Period> duration) noexcept
    {
        long double exact = std::chrono::duration<long double, std::nano>(duration).count();
        if (exact >= 1e18L) {
            from_now = CL_WAIT_FOREVER_EXT;
        } else {
            from_now = exact > 0 ? static_cast<cl_ulong>(exact) : 0;
            from_now += static_cast<long double>(from_now) < exact;
        }
    }

    template <class Duration>
    Time(std::chrono::time_point<std::chrono::steady_clock, Duration> time) noexcept
        : Time(std::chrono::duration<long double, std::nano>(time.time_since_epoch()) -
               std::chrono::steady_clock::now().time_since_epoch())
    {
    }
};

// One reference to an object. Copies have their own.
template <class Handle, cl_int(CL_API_CALL *retain)(Handle), cl_int(CL_API_CALL *release)(Handle)>
class Reference
{
  public:
    Reference() noexcept = default;

    // Takes over the caller's reference, unless asked to add one.
    explicit Reference(Handle handle, bool retains = false) noexcept : handle_(handle)
    {
        if (handle && retains)
            retain(handle);
    }

    Reference(const Reference &other) noexcept : Reference(other.handle_, true)
    {
    }

    Reference(Reference &&other) noexcept : handle_(std::exchange(other.handle_, nullptr))
    {
    }

    Reference &operator=(Reference other) noexcept
    {
        std::swap(handle_, other.handle_);
        return *this;
    }

    ~Reference()
    {
        if (handle_)
            release(handle_);
    }

    Handle get() const noexcept
    {
        return handle_;
    }

    // Drops the object, and gives the address for a C call to store another at.
    Handle *out() noexcept
    {
        *this = Reference();
        return &handle_;
    }

  private:
    Handle handle_ = nullptr;
};

} // namespace detail

inline constexpr auto forever = std::chrono::nanoseconds::max();

// ---- Events ----

class Event : public detail::Reference<cl_event, clRetainEvent, clReleaseEvent>
{
  public:
    using Reference::Reference;

    // To cl::Event, without needing its header.
    template <class Wrapper,
              class = std::enable_if_t<std::is_same_v<typename Wrapper::cl_type, cl_event>>>
    operator Wrapper() const
    {
        return Wrapper(get(), true);
    }
};

inline cl_int status(detail::AnyEvent event)
{
    return detail::event_info<cl_int>(event.handle, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

struct Progress {
    cl_ulong done, total;
};

inline Progress progress(detail::AnyEvent event)
{
    return detail::event_info<Progress>(event.handle, CL_EVENT_PROGRESS_EXT);
}

/* What a kernel did wrong, if its status is CL_KERNEL_FAULT_EXT; or else nothing. */
inline std::string fault_text(detail::AnyEvent event)
{
    if (status(event) != CL_KERNEL_FAULT_EXT)
        return {};
    size_t size = 0;
    detail::check(clGetEventInfo(event.handle, CL_EVENT_FAULT_TEXT_EXT, 0, nullptr, &size),
                  "clGetEventInfo");
    std::string text(size, '\0');
    detail::check(clGetEventInfo(event.handle, CL_EVENT_FAULT_TEXT_EXT, size, text.data(), nullptr),
                  "clGetEventInfo");
    text.pop_back();
    return text;
}

inline Event timer(detail::AnyContext context, detail::Time time)
{
    return Event(detail::make("clCreateTimerEvent", clCreateTimerEvent, context.handle,
                              cl_timer_flags_ext{0}, time.from_now));
}

inline Event fd_event(detail::AnyContext context, int fd,
                      cl_fd_flags_ext flags = CL_FD_READABLE_EXT)
{
    return Event(detail::make("clCreateFdEvent", clCreateFdEvent, context.handle, fd, flags));
}

// Completes once none of the commands, nor any that they waited for, can touch memory.
inline Event settled(detail::AnyContext context, const detail::EventList &events)
{
    return Event(detail::make("clCreateSettledEvent", clCreateSettledEvent, context.handle,
                              events.size(), events.data()));
}

// ---- Waiting and cancelling ----

// The lowest index of an event that has ended, or nothing when the time is up.
inline std::optional<std::size_t> wait_any(const detail::EventList &events, detail::Time limit)
{
    cl_uint index = 0;
    cl_int code = clWaitForAnyEvent(events.size(), events.data(), limit.from_now, &index);
    if (code == CL_TIMEOUT_EXT)
        return std::nullopt;
    detail::check(code, "clWaitForAnyEvent");
    return index;
}

inline std::size_t wait_any(const detail::EventList &events)
{
    return wait_any(events, forever).value_or(0);
}

inline void cancel(const detail::EventList &events)
{
    detail::check(clCancelEvents(events.size(), events.data()), "clCancelEvents");
}

inline void cancel_on(const detail::EventList &events, detail::AnyEvent trigger)
{
    detail::check(clCancelEventsOn(events.size(), events.data(), trigger.handle),
                  "clCancelEventsOn");
}

inline void cancel_queue(detail::AnyQueue queue)
{
    detail::check(clCancelCommandQueue(queue.handle), "clCancelCommandQueue");
}

// nullptr removes the trigger.
inline void set_cancel_trigger(detail::AnyQueue queue, detail::AnyEvent trigger)
{
    detail::check(clSetCommandQueueCancelTrigger(queue.handle, trigger.handle),
                  "clSetCommandQueueCancelTrigger");
}

#ifdef __cpp_lib_jthread
// An event that completes when a stop is requested. If this object goes first, the event is
// cancelled, so that whatever has it as a trigger lapses.
class StopTrigger
{
  public:
    StopTrigger(detail::AnyContext context, const std::stop_token &token)
        : event_(detail::make("clCreateUserEvent", clCreateUserEvent, context.handle))
    {
        callback_.emplace(token, Complete{event_.get()});
    }

    StopTrigger(const StopTrigger &) = delete;
    StopTrigger &operator=(const StopTrigger &) = delete;

    ~StopTrigger()
    {
        callback_.reset();
        clCancelEvent(event_.get());
    }

    cl_event get() const noexcept
    {
        return event_.get();
    }

  private:
    struct Complete {
        cl_event event;

        void operator()() const noexcept
        {
            clSetUserEventStatus(event, CL_COMPLETE);
        }
    };

    Event event_;
    std::optional<std::stop_callback<Complete>> callback_;
};
#endif

// ---- Sets ----

struct Completion {
    Event event;
    void *user_data;
    cl_int status;
};

// Copies are the same set.
class EventSet
{
  public:
    explicit EventSet(detail::Borrowed<cl_platform_id> platform)
        : set_(detail::make("clCreateEventSet", clCreateEventSet, platform.handle))
    {
    }

    cl_event_set_ext get() const noexcept
    {
        return set_.get();
    }

    // Readable exactly while members await delivery. Neither read nor close it.
    int fd() const
    {
        return info<int>(CL_EVENT_SET_FD_EXT);
    }

    std::size_t size() const
    {
        return info<cl_uint>(CL_EVENT_SET_SIZE_EXT);
    }

    void add(detail::AnyEvent event, void *user_data = nullptr)
    {
        detail::check(clAddToEventSet(get(), event.handle, user_data), "clAddToEventSet");
    }

    // False if it is not a member, as when another thread has just had it delivered.
    bool remove(detail::AnyEvent event)
    {
        cl_int code = clRemoveFromEventSet(get(), event.handle);
        if (code != CL_INVALID_VALUE)
            detail::check(code, "clRemoveFromEventSet");
        return code == CL_SUCCESS;
    }

    void cancel()
    {
        detail::check(clCancelEventSet(get()), "clCancelEventSet");
    }

    // The member that ended first, or nothing when the time is up.
    std::optional<Completion> wait(detail::Time limit = forever)
    {
        cl_event_completion_ext done{};
        cl_uint count = 0;
        cl_int code = clWaitForEventSet(get(), limit.from_now, 1, &done, &count);
        if (code == CL_TIMEOUT_EXT)
            return std::nullopt;
        detail::check(code, "clWaitForEventSet");
        return Completion{Event(done.event), done.user_data, done.status};
    }

  private:
    template <class Answer> Answer info(cl_event_set_info_ext name) const
    {
        Answer answer{};
        detail::check(clGetEventSetInfo(get(), name, sizeof answer, &answer, nullptr),
                      "clGetEventSetInfo");
        return answer;
    }

    detail::Reference<cl_event_set_ext, clRetainEventSet, clReleaseEventSet> set_;
};

// ---- Scopes ----

// One request's use of a queue, whose trigger it takes over. Like std::jthread, it cancels what is
// left and waits when it is destroyed; the queue then takes work again. So declare it after the
// host memory that its commands use.
class Scope
{
  public:
    explicit Scope(detail::AnyQueue queue) : queue_(queue.handle, true), token_(make_token())
    {
        arm(token_.get());
    }

    Scope(detail::AnyQueue queue, detail::AnyEvent trigger)
        : queue_(queue.handle, true), token_(make_token())
    {
        arm(trigger.handle);
    }

    Scope(detail::AnyQueue queue, detail::Time limit)
        : queue_(queue.handle, true), token_(make_token())
    {
        Event deadline = timer(context(), limit);
        arm(deadline.get());
        if (!is_cancellable_)
            clCancelEvent(deadline.get()); // there, a timer is kept until it ends
    }

#ifdef __cpp_lib_jthread
    Scope(detail::AnyQueue queue, const std::stop_token &stop) : Scope(queue)
    {
        obey(stop);
    }

    Scope(detail::AnyQueue queue, detail::Time limit, const std::stop_token &stop)
        : Scope(queue, limit)
    {
        obey(stop);
    }
#endif

    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

    ~Scope()
    {
        stop_callback_.reset();
        cancel();
        clFinish(get());
        clSetCommandQueueCancelTrigger(get(), nullptr);
    }

    cl_command_queue get() const noexcept
    {
        return queue_.get();
    }

    // False on a platform that cannot cancel commands. There the work always runs to its end.
    bool cancellable() const noexcept
    {
        return is_cancellable_;
    }

    // Cancels the queue's commands, and all that it is given from now on. Any thread may call it.
    void cancel() noexcept
    {
        if (!is_cancellable_ || was_cancelled_.exchange(true))
            return;
        clSetUserEventStatus(token_.get(), CL_COMPLETE);
        clSetCommandQueueCancelTrigger(get(), token_.get());
    }

    // While this is false, the scope has cancelled no command.
    bool cancelled() const
    {
        return is_cancellable_ && (was_cancelled_ || status(trigger_) == CL_COMPLETE);
    }

    // Ends once the commands so far can no longer touch memory: CL_COMPLETE unless the scope was
    // cancelled first. It is finish() for an event loop.
    Event marker()
    {
        Event event;
        detail::check(clEnqueueMarkerWithWaitList(get(), 0, nullptr, event.out()),
                      "clEnqueueMarkerWithWaitList");
        return event;
    }

    // Waits for the commands so far, and returns false if they may have been cut short.
    [[nodiscard]] bool finish()
    {
        detail::check(clFinish(get()), "clFinish");
        return !cancelled();
    }

  private:
    cl_context context() const
    {
        cl_context answer = nullptr;
        detail::check(
            clGetCommandQueueInfo(get(), CL_QUEUE_CONTEXT, sizeof answer, &answer, nullptr),
            "clGetCommandQueueInfo");
        return answer;
    }

    Event make_token() const
    {
        return Event(detail::make("clCreateUserEvent", clCreateUserEvent, context()));
    }

    void arm(cl_event trigger)
    {
        if (!trigger)
            throw Error(CL_INVALID_EVENT, "cl::sched::Scope");
        cl_int code = clSetCommandQueueCancelTrigger(get(), trigger);
        is_cancellable_ = code != CL_INVALID_OPERATION;
        if (is_cancellable_)
            detail::check(code, "clSetCommandQueueCancelTrigger");
        trigger_ = Event(trigger, true);
    }

#ifdef __cpp_lib_jthread
    void obey(const std::stop_token &stop)
    {
        stop_callback_ =
            std::make_shared<std::stop_callback<std::function<void()>>>(stop, [this] { cancel(); });
    }
#endif

    detail::Reference<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue> queue_;
    Event token_; // made in advance, so that cancel() cannot fail for want of it
    Event trigger_;
    bool is_cancellable_ = false;
    std::atomic<bool> was_cancelled_{false};
    std::shared_ptr<void> stop_callback_; // untyped, so that C++17 and C++20 agree on the layout
};

// ---- The host's event loop ----

// Runs handlers and resumes coroutines when events end. The host's loop watches fd() and calls
// dispatch(), and nothing runs anywhere else. It belongs to one thread.
class Dispatcher
{
  public:
    explicit Dispatcher(detail::Borrowed<cl_platform_id> platform) : set_(platform)
    {
    }

    Dispatcher(const Dispatcher &) = delete;
    Dispatcher &operator=(const Dispatcher &) = delete;

    int fd() const
    {
        return set_.fd();
    }

    bool empty() const noexcept
    {
        return handlers_.empty();
    }

    // The handler gets the event's final status. An event's handlers run in the order given.
    void then(detail::AnyEvent event, std::function<void(cl_int)> handler)
    {
        bool is_member = handlers_.find(event.handle) != handlers_.end();
        auto entry = handlers_.emplace(event.handle, std::move(handler));
        cl_int code = is_member ? CL_SUCCESS : clAddToEventSet(set_.get(), event.handle, nullptr);
        if (code != CL_SUCCESS)
            handlers_.erase(entry);
        detail::check(code, "clAddToEventSet");
    }

    // Runs the handlers that are due, after waiting up to `limit` for the first, and counts them.
    // It runs no more than there were at the start, so it cannot starve the loop. If one throws,
    // the others stay due.
    std::size_t dispatch(detail::Time limit = std::chrono::seconds(0))
    {
        std::size_t count = 0;
        for (std::size_t most = handlers_.size(); count < most; count++) {
            auto done = set_.wait(count ? detail::Time(std::chrono::seconds(0)) : limit);
            if (!done)
                break;
            auto entry = handlers_.extract(handlers_.lower_bound(done->event.get()));
            if (handlers_.find(entry.key()) != handlers_.end())
                set_.add(done->event); // to be delivered again, for its next handler
            entry.mapped()(done->status);
        }
        return count;
    }

#ifdef __cpp_lib_coroutine
    class [[nodiscard]] Awaiter;

    // co_await gives the event's final status.
    Awaiter wait(detail::AnyEvent event);
#endif

  private:
    EventSet set_; // its members are the keys of handlers_
    std::multimap<cl_event, std::function<void(cl_int)>> handlers_;
};

#ifdef __cpp_lib_coroutine
// It suspends even for an event that has ended, so a coroutine always goes on from dispatch().
class Dispatcher::Awaiter
{
  public:
    Awaiter(Dispatcher &dispatcher, cl_event event) : dispatcher_(&dispatcher), event_(event, true)
    {
    }

    bool await_ready() const noexcept
    {
        return false;
    }

    void await_suspend(std::coroutine_handle<> coroutine)
    {
        // The awaiter lives in the coroutine, so a destroyed coroutine's status has expired.
        status_ = std::make_shared<cl_int>();
        dispatcher_->then(event_, [coroutine, weak = std::weak_ptr(status_)](cl_int final_status) {
            if (auto place = weak.lock()) {
                *place = final_status;
                coroutine.resume();
            }
        });
    }

    cl_int await_resume() const noexcept
    {
        return *status_;
    }

  private:
    Dispatcher *dispatcher_;
    Event event_;
    std::shared_ptr<cl_int> status_;
};

inline Dispatcher::Awaiter Dispatcher::wait(detail::AnyEvent event)
{
    return {*this, event.handle};
}
#endif

} // namespace cl::sched

#endif
