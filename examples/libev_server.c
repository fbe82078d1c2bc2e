/* A server that runs many clients' kernels from one thread, in a libev loop.
 *
 *     libev_server SOCKET
 *
 * A client sends the line "LIMIT MILLISECONDS", and gets the number of primes below LIMIT, or
 * "timeout". Hanging up cancels the request. check_server.py is a client that checks all this.
 */
#include "common.h"

#include <ev.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const char source[] =
    "kernel void count_primes(global uint *count, uint limit)\n"
    "{\n"
    "    uint n = get_global_id(0), divisor = 2;\n"
    "    while (divisor < 65536 && divisor * divisor <= n && n % divisor)\n"
    "        divisor++;\n"
    "    if (n >= 2 && n < limit && (ulong)divisor * divisor > n)\n"
    "        atomic_inc(count);\n"
    "}\n";

static cl_kernel kernel;
static cl_event_set_ext finished;

struct client {
    ev_io socket;
    char line[64];
    size_t length;
    cl_event result; /* of the read into `count`: the client must outlive it */
    cl_uint count;
    cl_command_queue queue;
    bool hung_up;
};

static void dismiss(struct ev_loop *loop, struct client *client, const char *reply)
{
    send(client->socket.fd, reply, strlen(reply), MSG_NOSIGNAL);
    ev_io_stop(loop, &client->socket);
    close(client->socket.fd);
    free(client);
}

/* A queue for each request gives each client an equal share of the workers. */
static void start_request(struct client *client, cl_uint limit, uint64_t timeout)
{
    cl_event counting;
    cl_mem count = new_zeroed_buffer(sizeof client->count);
    size_t group = 64, items = (limit / group + 1) * group;
    client->queue = new_queue(0, 0);
    CL(clSetKernelArg(kernel, 0, sizeof count, &count));
    CL(clSetKernelArg(kernel, 1, sizeof limit, &limit));
    CL(clEnqueueNDRangeKernel(client->queue, kernel, 1, NULL, &items, &group, 0, NULL, &counting));
    CL(clEnqueueReadBuffer(client->queue, count, CL_FALSE, 0, sizeof client->count, &client->count,
                           1, &counting, &client->result));
    CL(clAddToEventSet(finished, client->result, client));

    cl_event deadline = clCreateTimerEvent(context, 0, timeout, NULL);
    CL(clCancelEventsOn(1, &counting, deadline)); /* the read's wait list passes it on */
    CL(clReleaseEvent(deadline));
    CL(clReleaseEvent(counting));
    CL(clReleaseMemObject(count));
}

static void parse_request(struct ev_loop *loop, struct client *client)
{
    char *middle, *end;
    unsigned long limit = strtoul(client->line, &middle, 10),
                  milliseconds = strtoul(middle, &end, 10);
    if (end == middle || *end != '\n' || limit > CL_UINT_MAX || milliseconds > CL_UINT_MAX)
        dismiss(loop, client, "bad request\n");
    else
        start_request(client, (cl_uint)limit, milliseconds * MILLISECOND);
}

static void on_client(struct ev_loop *loop, ev_io *socket, int events)
{
    (void)events;
    struct client *client = socket->data;
    if (client->result)
        client->length = 0; /* whatever follows the request is ignored */
    size_t room = sizeof client->line - 1 - client->length;
    ssize_t size = read(socket->fd, client->line + client->length, room);

    if (size <= 0 && client->result) {
        CL(clCancelCommandQueue(client->queue));
        client->hung_up = true;
        ev_io_stop(loop, socket);
    } else if (size <= 0) {
        dismiss(loop, client, "bad request\n");
    } else if (!client->result) {
        client->length += size;
        if (strchr(client->line, '\n'))
            parse_request(loop, client);
    }
}

static void on_finished(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)watcher, (void)events;
    cl_event_completion_ext done;
    for (cl_uint count; clWaitForEventSet(finished, 0, 1, &done, &count) == CL_SUCCESS;) {
        struct client *client = done.user_data;
        char reply[16] = "timeout\n";
        REQUIRE(done.status == CL_COMPLETE || done.status == CL_CANCELLED_EXT);
        if (done.status == CL_COMPLETE)
            snprintf(reply, sizeof reply, "%u\n", client->count);
        else if (client->hung_up)
            puts("cancelled a request whose client hung up");
        CL(clReleaseEvent(done.event));
        CL(clReleaseCommandQueue(client->queue));
        dismiss(loop, client, reply);
    }
}

static void on_connection(struct ev_loop *loop, ev_io *listener, int events)
{
    (void)events;
    int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    struct client *client = calloc(1, sizeof *client);
    REQUIRE(client);
    ev_io_init(&client->socket, on_client, fd, EV_READ);
    client->socket.data = client;
    ev_io_start(loop, &client->socket);
}

static int listen_on(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    REQUIRE(strlen(path) < sizeof address.sun_path);
    memcpy(address.sun_path, path, strlen(path) + 1);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    REQUIRE(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 128) == 0);
    return fd;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: libev_server SOCKET\n", stderr);
        return 2;
    }
    REQUIRE(open_device());
    kernel = new_kernel(build_program(source), "count_primes");
    finished = clCreateEventSet(platform, NULL);
    int finished_fd;
    CL(clGetEventSetInfo(finished, CL_EVENT_SET_FD_EXT, sizeof finished_fd, &finished_fd, NULL));

    struct ev_loop *loop = EV_DEFAULT;
    ev_io listener, completions;
    ev_io_init(&listener, on_connection, listen_on(argv[1]), EV_READ);
    ev_io_init(&completions, on_finished, finished_fd, EV_READ);
    ev_io_start(loop, &listener);
    ev_io_start(loop, &completions);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("listening");
    ev_run(loop, 0);
    return 0;
}
