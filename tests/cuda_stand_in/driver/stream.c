/* Streams, each with a thread that does its work in order, and events. */
#include "driver/state.h"

#include <fenv.h>
#include <signal.h>

struct bt_cu_event {
    bt_cu_context context;
    bt_cu_event next;
    bool has_timing, is_plain;
    bt_cu_stream stream; /* of the latest record, if any */
    uint64_t place, records, time;
};

struct record {
    struct work work;
    bt_cu_event event;
    uint64_t number;
};

enum { CONNECTIONS = 7, STREAMS_TO_A_TABLE = 35 };

static int stamp(struct work *work, bt_cu_stream stream)
{
    struct record *record = (struct record *)work;
    pthread_mutex_lock(&stream->context->lock);
    if (record->number == record->event->records)
        record->event->time = now_ns();
    pthread_mutex_unlock(&stream->context->lock);
    return 0;
}

/* Behind a running kernel, another holds a connection to the GPU. So does all but a plain event. */
static bool has_free_connection(bt_cu_context context)
{
    int held = 0;
    for (bt_cu_stream stream = context->streams; stream; stream = stream->next) {
        const struct work *behind = stream->runs_kernel ? stream->first->next : NULL;
        while (behind && behind->run == stamp && ((const struct record *)behind)->event->is_plain)
            behind = behind->next;
        held += behind != NULL;
    }
    return held < CONNECTIONS;
}

static void *serve(void *argument)
{
    bt_cu_stream stream = argument;
    bt_cu_context context = stream->context;
    pthread_setname_np(pthread_self(), "stand-in");
    fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&context->lock);
    for (;;) {
        while (!stream->first)
            pthread_cond_wait(&stream->has_work, &context->lock);
        struct work *work = stream->first;
        while (work->is_kernel && !has_free_connection(context))
            pthread_cond_wait(&context->changed, &context->lock);
        stream->runs_kernel = work->is_kernel;
        pthread_mutex_unlock(&context->lock);
        int fault = context->fault ? 0 : work->run(work, stream);
        if (fault)
            atomic_compare_exchange_strong(&context->fault, &(int){0}, fault);

        pthread_mutex_lock(&context->lock);
        stream->first = work->next;
        stream->runs_kernel = false;
        free(work);
        stream->finished++;
        pthread_cond_broadcast(&stream->progressed);
        pthread_cond_broadcast(&context->changed);
    }
    return NULL;
}

static void start_thread(bt_cu_stream stream)
{
    sigset_t all, old;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, stream))
        abort();
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    stream->has_thread = true;
}

bt_cu_stream stream_new(bt_cu_context context)
{
    bt_cu_stream stream = NEW(struct bt_cu_stream);
    stream->context = context;
    pthread_cond_init(&stream->has_work, NULL);
    pthread_cond_init(&stream->progressed, NULL);
    pthread_mutex_lock(&context->lock);
    stream->next = context->streams;
    context->streams = stream;
    pthread_mutex_unlock(&context->lock);
    return stream;
}

int check_stream(bt_cu_stream *stream)
{
    if (!*stream)
        *stream = current->default_stream;
    return (*stream)->context == current ? 0 : INVALID_HANDLE;
}

static uint64_t append(bt_cu_stream stream, struct work *work)
{
    if (!stream->has_thread)
        start_thread(stream);
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    pthread_cond_signal(&stream->has_work);
    return ++stream->submitted;
}

uint64_t stream_submit(bt_cu_stream stream, struct work *work)
{
    bt_cu_context context = stream->context;
    pthread_mutex_lock(&context->lock);
    while (work->is_kernel && context->launch_blockers)
        pthread_cond_wait(&context->changed, &context->lock);
    uint64_t place = append(stream, work);
    pthread_mutex_unlock(&context->lock);
    return place;
}

int stream_wait(bt_cu_stream stream, uint64_t place)
{
    pthread_mutex_lock(&stream->context->lock);
    while (stream->finished < place)
        pthread_cond_wait(&stream->progressed, &stream->context->lock);
    pthread_mutex_unlock(&stream->context->lock);
    return stream->context->fault;
}

static bool is_busy(bool with_kernel)
{
    for (bt_cu_stream stream = current->streams; stream; stream = stream->next)
        if (stream->first && (stream->first->is_kernel || !with_kernel))
            return true;
    return false;
}

int wait_until_idle(bool blocks_launches)
{
    uint64_t start = now_ns();
    bool is_counted = false;
    pthread_mutex_lock(&current->lock);
    current->launch_blockers += blocks_launches;
    while (is_busy(false)) {
        if (!is_counted && now_ns() - start > 100000000 && is_busy(true)) {
            is_counted = true;
            cuda_stand_in_controls.blocked_calls++;
        }
        struct timespec time;
        clock_gettime(CLOCK_REALTIME, &time);
        long nanoseconds = time.tv_nsec + 10000000;
        time = (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        pthread_cond_timedwait(&current->changed, &current->lock, &time);
    }
    current->launch_blockers -= blocks_launches;
    pthread_cond_broadcast(&current->changed);
    pthread_mutex_unlock(&current->lock);
    return current->fault;
}

bt_cu_result cuStreamCreateWithPriority(bt_cu_stream *stream, unsigned flags,
                                        BT_UNUSED int priority)
{
    TRY(check_fallible());
    REQUIRE(flags <= BT_CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    if (++current->stream_count % STREAMS_TO_A_TABLE == 0)
        TRY(wait_until_idle(true));
    *stream = stream_new(current);
    return 0;
}

bt_cu_result cuStreamQuery(bt_cu_stream stream)
{
    TRY(check_context());
    TRY(check_stream(&stream));
    pthread_mutex_lock(&current->lock);
    int result = stream->first ? NOT_READY : current->fault;
    pthread_mutex_unlock(&current->lock);
    return result;
}

bt_cu_result cuStreamSynchronize(bt_cu_stream stream)
{
    TRY(check_context());
    TRY(check_stream(&stream));
    pthread_mutex_lock(&current->lock);
    uint64_t place = stream->submitted;
    pthread_mutex_unlock(&current->lock);
    return stream_wait(stream, place);
}

bt_cu_result cuEventCreate(bt_cu_event *event, unsigned flags)
{
    TRY(check_fallible());
    REQUIRE(flags <= (BT_CU_EVENT_BLOCKING_SYNC | BT_CU_EVENT_DISABLE_TIMING), INVALID_VALUE);
    bt_cu_event made = *event = NEW(struct bt_cu_event);
    made->context = current;
    made->has_timing = !(flags & BT_CU_EVENT_DISABLE_TIMING);
    made->is_plain = flags == BT_CU_EVENT_DISABLE_TIMING;
    pthread_mutex_lock(&current->lock);
    made->next = current->events;
    current->events = made;
    pthread_mutex_unlock(&current->lock);
    return 0;
}

bt_cu_result cuEventRecord(bt_cu_event event, bt_cu_stream stream)
{
    TRY(check_fallible());
    TRY(check_stream(&stream));
    REQUIRE(event && event->context == current, INVALID_HANDLE);
    struct record *record = NEW(struct record);
    pthread_mutex_lock(&current->lock);
    *record = (struct record){{.run = stamp}, event, ++event->records};
    event->stream = stream;
    event->place = append(stream, &record->work);
    pthread_mutex_unlock(&current->lock);
    return 0;
}

/* An event knows its context, so that none needs to be current. */
static int check_event(bt_cu_event event)
{
    TRY(check_driver());
    return event ? event->context->fault : INVALID_HANDLE;
}

/* Copies the event as it is now, and says whether it is complete. */
static int inspect(bt_cu_event event, struct bt_cu_event *copy)
{
    pthread_mutex_lock(&event->context->lock);
    *copy = *event;
    bool is_pending = event->stream && event->stream->finished < event->place;
    pthread_mutex_unlock(&event->context->lock);
    return is_pending ? NOT_READY : event->context->fault;
}

bt_cu_result cuEventQuery(bt_cu_event event)
{
    TRY(check_event(event));
    return inspect(event, &(struct bt_cu_event){0});
}

bt_cu_result cuEventSynchronize(bt_cu_event event)
{
    TRY(check_event(event));
    struct bt_cu_event copy;
    int result = inspect(event, &copy);
    return result == NOT_READY ? stream_wait(copy.stream, copy.place) : result;
}

bt_cu_result cuEventElapsedTime(float *milliseconds, bt_cu_event start, bt_cu_event end)
{
    TRY(check_event(start));
    TRY(check_event(end));
    struct bt_cu_event from, to;
    int first = inspect(start, &from), second = inspect(end, &to);
    REQUIRE(from.has_timing && to.has_timing && from.stream && to.stream &&
                from.context == to.context,
            INVALID_HANDLE);
    TRY(first ? first : second);
    *milliseconds = (int64_t)(to.time - from.time) / 1e6;
    return 0;
}
