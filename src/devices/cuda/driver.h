/* The part of NVIDIA's driver API that Baton uses, declared here so that building needs no toolkit.
 * tests/cuda_api compares the numbers and layouts with a toolkit's, where one is installed. */
#pragma once

#include "util/common.h"

enum { BT_CU_OLDEST_DRIVER = 11040 }; /* 11.4, which is release 470 */

typedef enum {
    BT_CU_SUCCESS = 0,
    BT_CU_ERROR_INVALID_VALUE = 1,
    BT_CU_ERROR_OUT_OF_MEMORY = 2,
    BT_CU_ERROR_NOT_READY = 600,
} bt_cu_result;

enum bt_cu_device_attribute {
    BT_CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
    BT_CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    BT_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    BT_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    BT_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    BT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    BT_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
    BT_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
    BT_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    BT_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
};

/* Flags and selectors, each of one function. */
enum {
    BT_CU_STREAM_NON_BLOCKING = 1,
    BT_CU_EVENT_BLOCKING_SYNC = 1,
    BT_CU_EVENT_DISABLE_TIMING = 2,
    BT_CU_LIMIT_STACK_SIZE = 0,
    BT_CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    BT_CU_MEM_LOCATION_TYPE_DEVICE = 1,
    BT_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
    BT_CU_MEM_ATTACH_GLOBAL = 1,
    BT_CU_DEVICE_CPU = -1,
    BT_CU_MEMHOSTALLOC_DEVICEMAP = 2,
    BT_CU_MEMHOSTREGISTER_PORTABLE = 1,
    BT_CU_MEMHOSTREGISTER_DEVICEMAP = 2,
    BT_CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    BT_CU_MEMORYTYPE_HOST = 1,
    BT_CU_MEMORYTYPE_DEVICE = 2,
    BT_CU_MEMORYTYPE_UNIFIED = 4,
    BT_CU_RESOURCE_TYPE_PITCH2D = 3,
    BT_CU_AD_FORMAT_UNSIGNED_INT8 = 1,
    BT_CU_AD_FORMAT_UNSIGNED_INT16 = 2,
    BT_CU_AD_FORMAT_SIGNED_INT16 = 9,
    BT_CU_AD_FORMAT_HALF = 16,
    BT_CU_TR_ADDRESS_MODE_CLAMP = 1,
    BT_CU_TR_FILTER_MODE_LINEAR = 1,
    BT_CU_JIT_ERROR_LOG_BUFFER = 5,
    BT_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    BT_CU_JIT_INPUT_PTX = 1,
    BT_CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC = 1,
    BT_CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC = 1,
    BT_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    BT_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
};

/* What every GPU from compute capability 7.0 on allows a texture over rows. */
enum {
    BT_CU_TEXTURE_ALIGNMENT = 512,
    BT_CU_TEXTURE_PITCH_ALIGNMENT = 32,
    BT_CU_MAX_TEXTURE_PITCH = 1 << 19,
    BT_CU_MAX_TEXTURE_SIDE = 65000,
};

typedef struct bt_cu_context *bt_cu_context;
typedef struct bt_cu_stream *bt_cu_stream;
typedef struct bt_cu_event *bt_cu_event;
typedef struct bt_cu_pool *bt_cu_pool;
typedef struct bt_cu_link *bt_cu_link;
typedef struct bt_cu_module *bt_cu_module;
typedef struct bt_cu_function *bt_cu_function;
typedef struct bt_cu_graph *bt_cu_graph;
typedef struct bt_cu_node *bt_cu_node;
typedef struct bt_cu_graph_exec *bt_cu_graph_exec;

struct bt_cu_pool_properties {
    int allocation_type, handle_types, location_type, device;
    void *security;
    char reserved[64];
};

/* A device's addresses are 64-bit integers to the driver, and are passed as pointers are. */
struct bt_cu_copy_2d {
    struct bt_cu_endpoint {
        size_t x, y;
        int memory_type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t width, height;
};

/* What a texture reads, for the type of resource that is rows in memory. */
struct bt_cu_resource {
    int type;
    uint64_t address;
    int format;
    unsigned channels;
    size_t width, height, pitch;
    int reserved[23];
};

struct bt_cu_sampler {
    int addressing[3], filter;
    int reserved[22];
};

/* A node of a graph, in the first version of that struct. */
struct bt_cu_kernel {
    bt_cu_function function;
    unsigned grid[3], block[3], shared_bytes;
    void **parameters, **extra;
};

struct bt_cu_edge {
    unsigned char from_port, to_port, type, reserved[5];
};

/* F(our name, the library's symbol, parameters...). All return a bt_cu_result. */
#define BT_CU_FUNCTIONS(F)                                                                         \
    F(init, cuInit, unsigned flags)                                                                \
    F(error_name, cuGetErrorName, bt_cu_result error, const char **name)                           \
    F(device_count, cuDeviceGetCount, int *count)                                                  \
    F(device_get, cuDeviceGet, int *device, int ordinal)                                           \
    F(device_name, cuDeviceGetName, char *name, int size, int device)                              \
    F(device_uuid, cuDeviceGetUuid, unsigned char uuid[16], int device)                            \
    F(device_attribute, cuDeviceGetAttribute, int *value, int attribute, int device)               \
    F(device_memory, cuDeviceTotalMem_v2, size_t *bytes, int device)                               \
                                                                                                   \
    F(context_retain, cuDevicePrimaryCtxRetain, bt_cu_context *context, int device)                \
    F(context_push, cuCtxPushCurrent_v2, bt_cu_context context)                                    \
    F(context_pop, cuCtxPopCurrent_v2, bt_cu_context *context)                                     \
    F(priority_range, cuCtxGetStreamPriorityRange, int *least, int *greatest)                      \
    F(get_limit, cuCtxGetLimit, size_t *value, int limit)                                          \
    F(set_limit, cuCtxSetLimit, int limit, size_t value)                                           \
                                                                                                   \
    F(stream_create, cuStreamCreateWithPriority, bt_cu_stream *stream, unsigned flags,             \
      int priority)                                                                                \
    F(stream_query, cuStreamQuery, bt_cu_stream stream)                                            \
    F(stream_wait, cuStreamSynchronize, bt_cu_stream stream)                                       \
    F(event_create, cuEventCreate, bt_cu_event *event, unsigned flags)                             \
    F(event_record, cuEventRecord, bt_cu_event event, bt_cu_stream stream)                         \
    F(event_query, cuEventQuery, bt_cu_event event)                                                \
    F(event_wait, cuEventSynchronize, bt_cu_event event)                                           \
    F(event_elapsed, cuEventElapsedTime, float *milliseconds, bt_cu_event start, bt_cu_event end)  \
                                                                                                   \
    F(pool_create, cuMemPoolCreate, bt_cu_pool *pool, const struct bt_cu_pool_properties *)        \
    F(pool_set, cuMemPoolSetAttribute, bt_cu_pool pool, int attribute, void *value)                \
    F(pool_trim, cuMemPoolTrimTo, bt_cu_pool pool, size_t kept_bytes)                              \
    F(pool_allocate, cuMemAllocFromPoolAsync, void **address, size_t size, bt_cu_pool pool,        \
      bt_cu_stream stream)                                                                         \
    F(pool_free, cuMemFreeAsync, void *address, bt_cu_stream stream)                               \
    F(managed_allocate, cuMemAllocManaged, void **address, size_t size, unsigned flags)            \
    F(managed_free, cuMemFree_v2, void *address)                                                   \
    F(prefetch, cuMemPrefetchAsync, const void *address, size_t size, int device,                  \
      bt_cu_stream stream)                                                                         \
    F(host_allocate, cuMemHostAlloc, void **address, size_t size, unsigned flags)                  \
    F(host_register, cuMemHostRegister_v2, void *address, size_t size, unsigned flags)             \
    F(host_unregister, cuMemHostUnregister, void *address)                                         \
    F(pointer_attributes, cuPointerGetAttributes, unsigned count, int *attributes, void **values,  \
      const void *address)                                                                         \
    F(address_range, cuMemGetAddressRange_v2, void **start, size_t *size, const void *address)     \
    F(copy, cuMemcpyAsync, void *to, const void *from, size_t size, bt_cu_stream stream)           \
    F(copy_2d, cuMemcpy2DAsync_v2, const struct bt_cu_copy_2d *copy, bt_cu_stream stream)          \
    F(set_bytes, cuMemsetD8Async, void *to, unsigned char value, size_t size, bt_cu_stream stream) \
    F(texture_create, cuTexObjectCreate, uint64_t *texture, const struct bt_cu_resource *resource, \
      const struct bt_cu_sampler *sampler, const void *view)                                       \
    F(texture_destroy, cuTexObjectDestroy, uint64_t texture)                                       \
                                                                                                   \
    F(link_create, cuLinkCreate_v2, unsigned option_count, int *options, void **values,            \
      bt_cu_link *link)                                                                            \
    F(link_add, cuLinkAddData_v2, bt_cu_link link, int type, const void *data, size_t size,        \
      const char *name, unsigned option_count, int *options, void **values)                        \
    F(link_complete, cuLinkComplete, bt_cu_link link, void **image, size_t *size)                  \
    F(link_destroy, cuLinkDestroy, bt_cu_link link)                                                \
    F(module_load, cuModuleLoadData, bt_cu_module *module, const void *image)                      \
    F(module_unload, cuModuleUnload, bt_cu_module module)                                          \
    F(module_function, cuModuleGetFunction, bt_cu_function *function, bt_cu_module module,         \
      const char *name)                                                                            \
    F(function_get, cuFuncGetAttribute, int *value, int attribute, bt_cu_function function)        \
    F(function_set, cuFuncSetAttribute, bt_cu_function function, int attribute, int value)         \
    F(launch, cuLaunchKernel, bt_cu_function function, unsigned grid_x, unsigned grid_y,           \
      unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,                       \
      unsigned shared_bytes, bt_cu_stream stream, void **parameters, void **extra)                 \
                                                                                                   \
    F(graph_create, cuGraphCreate, bt_cu_graph *graph, unsigned flags)                             \
    F(graph_destroy, cuGraphDestroy, bt_cu_graph graph)                                            \
    F(graph_add, cuGraphAddKernelNode, bt_cu_node *node, bt_cu_graph graph,                        \
      const bt_cu_node *after, size_t after_count, const struct bt_cu_kernel *kernel)              \
    F(graph_instantiate, cuGraphInstantiateWithFlags, bt_cu_graph_exec *exec, bt_cu_graph graph,   \
      unsigned long long flags)                                                                    \
    F(graph_update, cuGraphExecKernelNodeSetParams, bt_cu_graph_exec exec, bt_cu_node node,        \
      const struct bt_cu_kernel *kernel)                                                           \
    F(graph_launch, cuGraphLaunch, bt_cu_graph_exec exec, bt_cu_stream stream)                     \
    F(graph_exec_destroy, cuGraphExecDestroy, bt_cu_graph_exec exec)

/* These are NULL with a driver for CUDA before 12.3. */
#define BT_CU_NEWER_FUNCTIONS(F)                                                                   \
    F(graph_connect, cuGraphAddDependencies_v2, bt_cu_graph graph, const bt_cu_node *from,         \
      const bt_cu_node *to, const struct bt_cu_edge *edges, size_t count)

#define BT_CU_MEMBER(name, symbol, ...) bt_cu_result (*name)(__VA_ARGS__);
extern struct bt_cu_functions {
    BT_CU_FUNCTIONS(BT_CU_MEMBER)
    BT_CU_NEWER_FUNCTIONS(BT_CU_MEMBER)
} bt_cu;

/* Loads and starts the driver, which takes some 200 ms. If that fails, BATON_LOG says why. */
bool bt_cu_open(void);

const char *bt_cu_name(bt_cu_result result);
