#include "compiler/driver/server.h"

#include "compiler/driver/jobs.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SOCKET = STDIN_FILENO,
    IDLE_MILLISECONDS = 3000,
    RETIREMENT_KIB = 1 << 20, /* a process that has grown so large makes way for a fresh one */
};

static bool respond(bool succeeded, const struct bt_results *results)
{
    struct bt_buffer wire = {0};
    bt_write_response(&wire, &(struct bt_response){
                                 .succeeded = succeeded,
                                 .output = bt_buffer_span(&results->output),
                                 .log = bt_buffer_span(&results->log),
                                 .description = bt_buffer_span(&results->description),
                                 .dependencies = bt_buffer_span(&results->dependencies),
                             });
    bool sent = !wire.failed && bt_send_message(SOCKET, bt_buffer_span(&wire));
    bt_buffer_free(&wire);
    return sent;
}

/* The signal for a request can come late, after the request has been read. */
static void exit_if_hung_up(int signal_number)
{
    (void)signal_number;
    if (poll(&(struct pollfd){.fd = SOCKET, .events = POLLRDHUP}, 1, 0) > 0)
        _exit(EXIT_FAILURE);
}

/* Nothing arrives during a job but the client's hanging up. SIGIO then ends this process, so that
 * it never works on for a client that has gone. */
static void die_with_client(bool enabled)
{
    fcntl(SOCKET, F_SETFL, enabled ? O_ASYNC : 0);
}

static void report_fatal_error(const struct bt_buffer *log)
{
    die_with_client(false);
    respond(false, &(struct bt_results){.log = *log});
}

static bool answer(const struct bt_request *request)
{
    /* Where the client's directory cannot be entered, relative paths are to find nothing. */
    if (chdir(request->directory) != 0 && chdir("/") != 0)
        return false;

    struct bt_results results = {0};
    die_with_client(true);
    bool taken = bt_send_message(SOCKET, (struct bt_span){0});
    bool succeeded = taken && bt_run_job(request, BT_OUTPUT_OBJECT, &results);
    die_with_client(false);

    bool answered = taken && respond(succeeded, &results);
    bt_results_free(&results);
    return answered;
}

static bool serve_one(void)
{
    if (poll(&(struct pollfd){.fd = SOCKET, .events = POLLIN}, 1, IDLE_MILLISECONDS) <= 0)
        return false;

    struct bt_buffer wire = {0};
    struct bt_request request = {0};
    bool served = bt_receive_message(SOCKET, &wire) &&
                  bt_read_request(bt_buffer_span(&wire), &request) && answer(&request);
    free(request.inputs);
    bt_buffer_free(&wire);
    return served;
}

static bool has_grown_large(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss > RETIREMENT_KIB;
}

int bt_serve(void)
{
    /* A crash is reported in the build log, and leaves no core file in the host's directory. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigaction(SIGIO, &(struct sigaction){.sa_handler = exit_if_hung_up, .sa_flags = SA_RESTART},
              NULL);
    fcntl(SOCKET, F_SETOWN, getpid());
    bt_on_fatal_error(report_fatal_error);

    while (serve_one() && !has_grown_large())
        continue;
    return EXIT_SUCCESS;
}
