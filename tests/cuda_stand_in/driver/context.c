/* Starting the driver, its devices and their contexts. */
#include "driver/state.h"

enum { MAX_DEVICES = 8, MAX_DEPTH = 64 };

struct cuda_stand_in_controls cuda_stand_in_controls = {
    .driver_version = 13000, .device_count = 1, .compute_major = 9};

_Thread_local bt_cu_context current;
static _Thread_local bt_cu_context outer[MAX_DEPTH];
static _Thread_local int depth;

static atomic_bool is_started, is_forked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bt_cu_context contexts[MAX_DEVICES];

int check_driver(void)
{
    return is_started && !is_forked ? 0 : NOT_INITIALIZED;
}

int check_context(void)
{
    TRY(check_driver());
    return current ? current->fault : INVALID_CONTEXT;
}

static int count_fallible(void)
{
    cuda_stand_in_controls.fallible_calls++;
    int left = cuda_stand_in_controls.fail_in;
    while (left > 0 &&
           !atomic_compare_exchange_weak(&cuda_stand_in_controls.fail_in, &left, left - 1))
        continue;
    return left == 1 ? OUT_OF_MEMORY : 0;
}

int check_fallible(void)
{
    TRY(check_context());
    return count_fallible();
}

static int device_count(void)
{
    int count = cuda_stand_in_controls.device_count;
    return BT_MIN(count, MAX_DEVICES);
}

static int check_device(int device)
{
    TRY(check_driver());
    return device >= 0 && device < device_count() ? 0 : INVALID_DEVICE;
}

static void note_fork(void)
{
    is_forked = true;
}

bt_cu_result cuInit(unsigned flags)
{
    if (is_forked)
        return (bt_cu_result)NOT_INITIALIZED;
    cuda_stand_in_controls.was_initialised = true;
    TRY(flags ? INVALID_VALUE : cuda_stand_in_controls.init_result);
    TRY(device_count() ? 0 : NO_DEVICE);
    if (!atomic_exchange(&is_started, true))
        pthread_atfork(NULL, NULL, note_fork);
    return 0;
}

bt_cu_result cuDriverGetVersion(int *version)
{
    REQUIRE(!is_forked, NOT_INITIALIZED);
    REQUIRE(version, INVALID_VALUE);
    *version = cuda_stand_in_controls.driver_version;
    return 0;
}

bt_cu_result cuGetErrorName(bt_cu_result error, const char **name)
{
#define RESULT_NAME(constant, number) [number] = ("CUDA_ERROR_" #constant),
    static const char *const names[] = {"CUDA_SUCCESS", RESULTS(RESULT_NAME)};
    *name = (size_t)error < BT_COUNT(names) ? names[error] : NULL;
    REQUIRE(*name, INVALID_VALUE);
    return 0;
}

bt_cu_result cuDeviceGetCount(int *count)
{
    TRY(check_driver());
    *count = device_count();
    return 0;
}

bt_cu_result cuDeviceGet(int *device, int ordinal)
{
    TRY(check_device(ordinal));
    *device = ordinal;
    return 0;
}

bt_cu_result cuDeviceGetName(char *name, int size, int device)
{
    TRY(check_device(device));
    REQUIRE(name && size > 0, INVALID_VALUE);
    snprintf(name, size, "Stand-in GPU");
    return 0;
}

bt_cu_result cuDeviceGetUuid(unsigned char uuid[16], int device)
{
    TRY(check_device(device));
    for (int i = 0; i < 16; i++)
        uuid[i] = 16 * device + i;
    return 0;
}

bt_cu_result cuDeviceGetAttribute(int *value, int attribute, int device)
{
    TRY(check_device(device));
    switch (attribute) {
    case BT_CU_DEVICE_ATTRIBUTE_MAX_PITCH: *value = INT32_MAX; break;
    case BT_CU_DEVICE_ATTRIBUTE_CLOCK_RATE: *value = 1000000; break;
    case BT_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; break;
    case BT_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 4 << 20; break;
    case BT_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = 2048; break;
    case BT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = cuda_stand_in_controls.compute_major;
        break;
    case BT_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = MAX_SHARED; break;
    case BT_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case BT_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    case BT_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = 1; break;
    default: return (bt_cu_result)INVALID_VALUE;
    }
    return 0;
}

bt_cu_result cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    TRY(check_device(device));
    *bytes = DEVICE_MEMORY;
    return 0;
}

bt_cu_result cuDevicePrimaryCtxRetain(bt_cu_context *context, int device)
{
    TRY(check_device(device));
    TRY(count_fallible());
    pthread_mutex_lock(&lock);
    if (!contexts[device]) {
        bt_cu_context made = contexts[device] = NEW(struct bt_cu_context);
        pthread_mutex_init(&made->lock, NULL);
        pthread_cond_init(&made->changed, NULL);
        made->stack_limit = 1024;
        made->default_stream = stream_new(made);
        cuda_stand_in_controls.has_context = true;
    }
    *context = contexts[device];
    pthread_mutex_unlock(&lock);
    return 0;
}

bt_cu_result cuCtxPushCurrent_v2(bt_cu_context context)
{
    TRY(check_driver());
    REQUIRE(context && depth < MAX_DEPTH, INVALID_VALUE);
    outer[depth++] = current;
    current = context;
    return 0;
}

bt_cu_result cuCtxPopCurrent_v2(bt_cu_context *context)
{
    TRY(check_driver());
    REQUIRE(current, INVALID_CONTEXT);
    if (context)
        *context = current;
    current = outer[--depth];
    return 0;
}

bt_cu_result cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    TRY(check_context());
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -5;
    return 0;
}

bt_cu_result cuCtxGetLimit(size_t *value, int limit)
{
    TRY(check_context());
    REQUIRE(limit == BT_CU_LIMIT_STACK_SIZE, UNSUPPORTED_LIMIT);
    *value = current->stack_limit;
    return 0;
}

bt_cu_result cuCtxSetLimit(int limit, size_t value)
{
    TRY(check_context());
    REQUIRE(limit == BT_CU_LIMIT_STACK_SIZE, UNSUPPORTED_LIMIT);
    REQUIRE(value <= MAX_STACK, INVALID_VALUE);
    TRY(wait_until_idle(true));
    current->stack_limit = bt_round_up(value, 16);
    return 0;
}
