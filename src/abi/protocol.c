#include "abi/protocol.h"

#include "abi/kernel.h"
#include "util/options.h"
#include "util/wire.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

uint32_t bt_variant_flags(unsigned options)
{
    return (options & BT_OPTION_SCALAR ? BT_VARIANT_SCALAR : 0) |
           (options & BT_OPTION_VECTOR ? BT_VARIANT_VECTOR : 0) |
           (options & BT_OPTION_NO_POLLS ? BT_VARIANT_NO_POLLS : 0) |
           (options & BT_OPTION_CHECK_BOUNDS ? BT_VARIANT_CHECK_BOUNDS : 0) |
           (options & BT_OPTION_CHECK_LOCAL_RACES ? BT_VARIANT_CHECK_LOCAL_RACES : 0) |
           (options & BT_OPTION_CHECK_GLOBAL_RACES ? BT_VARIANT_CHECK_GLOBAL_RACES : 0);
}

size_t bt_write_request(struct bt_buffer *wire, const struct bt_request *request)
{
    size_t start = wire->size;
    bt_put_number(wire, request->job);
    bt_put_number(wire, request->target);
    bt_put_number(wire, (uint64_t)request->absent_features);
    bt_put_number(wire, (uint64_t)(request->absent_features >> 64));
    bt_put_string(wire, request->options);
    bt_put_string(wire, request->source_copy);
    bt_put_number(wire, request->is_spirv);
    bt_put_span(wire, request->constants);
    bt_put_string(wire, request->kernel);
    bt_put_string(wire, request->cpu);
    bt_put_span(wire, request->processor);
    bt_put_span(wire, request->variant);
    bt_put_number(wire, request->input_count);
    for (size_t i = 0; i < request->input_count; i++) {
        bt_put_string(wire, request->inputs[i].name);
        bt_put_span(wire, request->inputs[i].bytes);
    }
    size_t decisive = wire->size - start;
    bt_put_string(wire, request->directory);
    return decisive;
}

bool bt_read_request(struct bt_span wire, struct bt_request *request)
{
    struct bt_reader reader = {.rest = wire};
    uint64_t job = bt_get_number(&reader);
    request->job = (enum bt_job_kind)job;
    request->target = (enum bt_target_kind)bt_get_number(&reader);
    request->absent_features = bt_get_number(&reader);
    request->absent_features |= (bt_feature_set)bt_get_number(&reader) << 64;
    request->options = bt_get_string(&reader);
    request->source_copy = bt_get_string(&reader);
    request->is_spirv = bt_get_number(&reader) != 0;
    request->constants = bt_get_span(&reader);
    request->kernel = bt_get_string(&reader);
    request->cpu = bt_get_string(&reader);
    request->processor = bt_get_span(&reader);
    request->variant = bt_get_span(&reader);
    request->input_count = bt_get_count(&reader);
    request->inputs = calloc(request->input_count + 1, sizeof *request->inputs);
    if (!request->inputs)
        return false;

    for (size_t i = 0; i < request->input_count; i++) {
        request->inputs[i].name = bt_get_string(&reader);
        request->inputs[i].bytes = bt_get_span(&reader);
    }
    request->directory = bt_get_string(&reader);
    return bt_read_all(&reader) && job <= BT_JOB_INSPECT && request->input_count > 0;
}

void bt_write_response(struct bt_buffer *wire, const struct bt_response *response)
{
    bt_put_number(wire, response->succeeded);
    bt_put_span(wire, response->output);
    bt_put_span(wire, response->log);
    bt_put_span(wire, response->description);
    bt_put_span(wire, response->dependencies);
}

bool bt_read_response(struct bt_span wire, struct bt_response *response)
{
    struct bt_reader reader = {.rest = wire};
    response->succeeded = bt_get_number(&reader) != 0;
    response->output = bt_get_span(&reader);
    response->log = bt_get_span(&reader);
    response->description = bt_get_span(&reader);
    response->dependencies = bt_get_span(&reader);
    return bt_read_all(&reader);
}

static bool send_bytes(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

static bool receive_bytes(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(socket, (char *)bytes + done, size - done, 0);
        if (got == 0 || (got < 0 && errno == ECONNRESET))
            errno = EPIPE;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got < 0 ? 0 : (size_t)got;
    }
    return true;
}

bool bt_send_message(int socket, struct bt_span message)
{
    uint64_t size = message.size;
    return send_bytes(socket, &size, sizeof size) && send_bytes(socket, message.data, size);
}

bool bt_receive_message(int socket, struct bt_buffer *message)
{
    uint64_t size;
    if (!receive_bytes(socket, &size, sizeof size))
        return false;

    message->size = 0;
    void *room = bt_buffer_extend(message, size);
    if (!room)
        errno = ENOMEM;
    return room && receive_bytes(socket, room, size);
}
