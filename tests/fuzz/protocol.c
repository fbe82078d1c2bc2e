/* The readers of the compiler's messages stay within any bytes, and agree with the writers. */
#include "fuzz.h"

#include "abi/description.h"
#include "abi/protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bt_span wire = {(const char *)data, size};
    struct bt_buffer written = {0};

    struct bt_request request, request_again = {0};
    if (bt_read_request(wire, &request)) {
        bt_write_request(&written, &request);
        require(bt_read_request(bt_buffer_span(&written), &request_again) &&
                request_again.input_count == request.input_count);
    }
    free(request.inputs);
    free(request_again.inputs);

    struct bt_response response;
    written.size = 0;
    if (bt_read_response(wire, &response)) {
        bt_write_response(&written, &response);
        require(written.size == size);
    }

    struct bt_description description;
    written.size = 0;
    if (bt_read_description(wire, &description)) {
        bt_write_description(&written, &description);
        require(written.size <= size);
    }
    bt_description_free(&description);
    bt_buffer_free(&written);
    return 0;
}
