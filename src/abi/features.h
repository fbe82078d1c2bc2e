/* The extensions and optional OpenCL C features that Baton has: what a device reports, and what the
 * compiler enables for it, unless its kind says otherwise. */
#pragma once

#include "util/common.h"

#include <CL/cl.h>

enum bt_feature_flags {
    BT_EXTENSION = 1 << 0,   /* of the device; without this, an OpenCL C feature */
    BT_IN_LANGUAGE = 1 << 1, /* kernels see a macro of its name */
};

struct bt_feature {
    const char *name;
    cl_version version;
    unsigned flags;
};

extern const struct bt_feature bt_features[];
extern const size_t bt_feature_count;

/* A bit for each index of that table. */
typedef unsigned __int128 bt_feature_set;

/* Of a list that ends in NULL, or is NULL. */
bt_feature_set bt_features_named(const char *const *names);
