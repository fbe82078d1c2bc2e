/* Holds src/devices/cuda/driver.h against the toolkit's header. */
#include "devices/cuda/driver.h"

#include <cuda.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs)
#define RESULT(name) SAME(BT_CU_##name, CUDA_##name)
#define NUMBER(name) SAME(BT_CU_##name, CU_##name)

RESULT(SUCCESS);
RESULT(ERROR_INVALID_VALUE);
RESULT(ERROR_OUT_OF_MEMORY);
RESULT(ERROR_NOT_READY);
NUMBER(DEVICE_ATTRIBUTE_MAX_PITCH);
NUMBER(DEVICE_ATTRIBUTE_CLOCK_RATE);
NUMBER(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
NUMBER(DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
NUMBER(DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
NUMBER(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
NUMBER(DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
NUMBER(DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
NUMBER(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
NUMBER(DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
NUMBER(STREAM_NON_BLOCKING);
NUMBER(EVENT_BLOCKING_SYNC);
NUMBER(EVENT_DISABLE_TIMING);
NUMBER(LIMIT_STACK_SIZE);
NUMBER(MEM_ALLOCATION_TYPE_PINNED);
NUMBER(MEM_LOCATION_TYPE_DEVICE);
NUMBER(MEMPOOL_ATTR_RELEASE_THRESHOLD);
NUMBER(MEM_ATTACH_GLOBAL);
NUMBER(DEVICE_CPU);
NUMBER(MEMHOSTALLOC_DEVICEMAP);
NUMBER(MEMHOSTREGISTER_PORTABLE);
NUMBER(MEMHOSTREGISTER_DEVICEMAP);
NUMBER(POINTER_ATTRIBUTE_MEMORY_TYPE);
NUMBER(MEMORYTYPE_HOST);
NUMBER(MEMORYTYPE_DEVICE);
NUMBER(MEMORYTYPE_UNIFIED);
NUMBER(RESOURCE_TYPE_PITCH2D);
NUMBER(AD_FORMAT_UNSIGNED_INT8);
NUMBER(AD_FORMAT_UNSIGNED_INT16);
NUMBER(AD_FORMAT_SIGNED_INT16);
NUMBER(AD_FORMAT_HALF);
NUMBER(TR_ADDRESS_MODE_CLAMP);
NUMBER(TR_FILTER_MODE_LINEAR);
NUMBER(JIT_ERROR_LOG_BUFFER);
NUMBER(JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
NUMBER(JIT_INPUT_PTX);
NUMBER(FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
NUMBER(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);

#define FIELD(ours, our_field, theirs, their_field)                                                \
    SAME(offsetof(struct ours, our_field), offsetof(theirs, their_field))
#define POOL(ours, theirs) FIELD(bt_cu_pool_properties, ours, CUmemPoolProps, theirs)
#define COPY(ours, theirs) FIELD(bt_cu_copy_2d, ours, CUDA_MEMCPY2D, theirs)
#define ROWS(ours, theirs) FIELD(bt_cu_resource, ours, CUDA_RESOURCE_DESC, res.pitch2D.theirs)
#define KERNEL(ours, theirs) FIELD(bt_cu_kernel, ours, CUDA_KERNEL_NODE_PARAMS_v1, theirs)

SAME(sizeof(struct bt_cu_pool_properties), sizeof(CUmemPoolProps));
POOL(allocation_type, allocType);
POOL(location_type, location.type);
POOL(device, location.id);

SAME(sizeof(struct bt_cu_copy_2d), sizeof(CUDA_MEMCPY2D));
COPY(from.memory_type, srcMemoryType);
COPY(from.host, srcHost);
COPY(from.device, srcDevice);
COPY(from.pitch, srcPitch);
COPY(to.memory_type, dstMemoryType);
COPY(to.host, dstHost);
COPY(to.device, dstDevice);
COPY(to.pitch, dstPitch);
COPY(width, WidthInBytes);
COPY(height, Height);

SAME(sizeof(struct bt_cu_resource), sizeof(CUDA_RESOURCE_DESC));
ROWS(address, devPtr);
ROWS(format, format);
ROWS(channels, numChannels);
ROWS(width, width);
ROWS(height, height);
ROWS(pitch, pitchInBytes);

SAME(sizeof(struct bt_cu_sampler), sizeof(CUDA_TEXTURE_DESC));
FIELD(bt_cu_sampler, filter, CUDA_TEXTURE_DESC, filterMode);

SAME(sizeof(struct bt_cu_kernel), sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
KERNEL(grid, gridDimX);
KERNEL(block, blockDimX);
KERNEL(shared_bytes, sharedMemBytes);
KERNEL(parameters, kernelParams);

/* Each function is still declared. */
#define DECLARED(name, symbol, ...) SAME(sizeof &symbol, sizeof bt_cu.name);
BT_CU_FUNCTIONS(DECLARED)

#if CUDA_VERSION >= 12030
NUMBER(GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC);
NUMBER(GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
SAME(sizeof(struct bt_cu_edge), sizeof(CUgraphEdgeData));
FIELD(bt_cu_edge, from_port, CUgraphEdgeData, from_port);
FIELD(bt_cu_edge, type, CUgraphEdgeData, type);
BT_CU_NEWER_FUNCTIONS(DECLARED)
#endif
