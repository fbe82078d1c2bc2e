#include "api/features.h"

#include "core/device.h"
#include "util/buffer.h"

#include <string.h>

bt_feature_set bt_absent_features(cl_device_id device)
{
    return bt_features_named(device->device.kind->absent_features);
}

cl_int bt_reply_extension_names(const struct bt_reply *reply, bt_feature_set absent)
{
    struct bt_buffer names = {0};
    for (size_t i = 0; i < bt_feature_count; i++) {
        if (bt_features[i].flags & BT_EXTENSION && !(absent >> i & 1))
            bt_buffer_printf(&names, "%s%s", names.size ? " " : "", bt_features[i].name);
    }
    bt_buffer_append(&names, "", 1);
    return bt_reply_and_free(reply, &names);
}

static cl_int reply_with_versions(const struct bt_reply *reply, bt_feature_set absent,
                                  bool extensions)
{
    struct bt_buffer entries = {0};
    for (size_t i = 0; i < bt_feature_count; i++) {
        if ((bool)(bt_features[i].flags & BT_EXTENSION) == extensions && !(absent >> i & 1)) {
            cl_name_version entry = {.version = bt_features[i].version};
            strncpy(entry.name, bt_features[i].name, sizeof entry.name - 1);
            bt_buffer_append(&entries, &entry, sizeof entry);
        }
    }
    return bt_reply_and_free(reply, &entries);
}

cl_int bt_reply_extensions(const struct bt_reply *reply, bt_feature_set absent)
{
    return reply_with_versions(reply, absent, true);
}

cl_int bt_reply_language_features(const struct bt_reply *reply, bt_feature_set absent)
{
    return reply_with_versions(reply, absent, false);
}
