/* Kernels on the processor: the parts of its struct bt_kernel_ops. */
#pragma once

#include "devices/program.h"

extern const struct bt_kernel_ops bt_cpu_kernel_ops;

struct bt_span bt_cpu_identify(void);
bool bt_cpu_load(struct bt_code *code, struct bt_span object, const char *path,
                 struct bt_buffer *log);
void bt_cpu_unload(struct bt_code *code);
void bt_cpu_choose_group(const struct bt_group_request *request, uint32_t local_size[3]);
bool bt_cpu_reshape_group(const struct bt_group_request *request, uint32_t local_size[3]);
