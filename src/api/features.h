/* Answers about extensions and OpenCL C features, for the platform and its devices. */
#pragma once

#include "abi/features.h"
#include "api/reply.h"

#define BT_OPENCL_VERSION CL_MAKE_VERSION(3, 1, 0)
#define BT_OPENCL_VERSION_TEXT "OpenCL 3.1 Baton " BATON_VERSION

bt_feature_set bt_absent_features(cl_device_id device);

/* One string, with spaces between the names. */
cl_int bt_reply_extension_names(const struct bt_reply *reply, bt_feature_set absent);

/* Arrays of cl_name_version. */
cl_int bt_reply_extensions(const struct bt_reply *reply, bt_feature_set absent);
cl_int bt_reply_language_features(const struct bt_reply *reply, bt_feature_set absent);
