/* The driver's objects, and what its calls share. */
#pragma once

#include "base.h"
#include "devices/cuda/driver.h"

#include <pthread.h>

#pragma GCC visibility push(default)
#include "controls.h"
#define DECLARE(name, symbol, ...) bt_cu_result symbol(__VA_ARGS__);
BT_CU_FUNCTIONS(DECLARE)
BT_CU_NEWER_FUNCTIONS(DECLARE)
bt_cu_result cuDriverGetVersion(int *version);
#pragma GCC visibility pop

#define DEVICE_MEMORY (2ull << 30)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int failure = (call);                                                                      \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? 0 : (error))

/* The head of one allocation, which its stream frees. */
struct work {
    struct work *next;
    int (*run)(struct work *work, bt_cu_stream stream); /* returns a fault, or 0 */
    bool is_kernel;
};

struct bt_cu_stream {
    bt_cu_context context;
    bt_cu_stream next;
    pthread_cond_t has_work, progressed;
    struct work *first, *last; /* the first is running */
    uint64_t submitted, finished;
    bool has_thread, runs_kernel;
    struct machine *machine;
};

struct bt_cu_context {
    pthread_mutex_t lock;   /* also of its streams and events */
    pthread_cond_t changed; /* some work is over, or launches may go on */
    bt_cu_stream streams, default_stream;
    bt_cu_event events;
    bt_cu_pool pools;
    int launch_blockers;
    atomic_int fault, stream_count;
    atomic_size_t stack_limit;
};

struct bt_cu_function {
    bt_cu_context context;
    const struct function *code;
    atomic_int max_dynamic_shared;
};

extern _Thread_local bt_cu_context current;

/* Each call starts with one of these, and each includes the one before. */
int check_driver(void);
int check_context(void);
int check_fallible(void);

/* Also replaces NULL by the default stream. */
int check_stream(bt_cu_stream *stream);

bt_cu_stream stream_new(bt_cu_context context);

/* Returns the work's place in the stream, for stream_wait(). */
uint64_t stream_submit(bt_cu_stream stream, struct work *work);
int stream_wait(bt_cu_stream stream, uint64_t place);

/* Waits for every stream of the current context. */
int wait_until_idle(bool blocks_launches);
