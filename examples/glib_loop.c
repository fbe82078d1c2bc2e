/* Two requests in GLib's main loop, each with a deadline. One is answered and one times out. */
#include "collatz.h"

#include <glib-unix.h>

struct request {
    const char *name;
    cl_uint steps;
};

static cl_event_set_ext set;

static void start_request(const char *name, cl_uint number, cl_ulong limit)
{
    struct request *request = g_new0(struct request, 1);
    request->name = name;

    cl_command_queue queue = new_queue(0, 0);
    cl_event deadline = clCreateTimerEvent(context, 0, limit, NULL), marker;
    CL(clSetCommandQueueCancelTrigger(queue, deadline));
    enqueue_collatz(queue, number, &request->steps);

    /* However it ends, nothing writes to the request afterwards. */
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CL(clAddToEventSet(set, marker, request));
    CL(clReleaseEvent(marker));
    CL(clReleaseEvent(deadline));
    CL(clReleaseCommandQueue(queue));
}

static void finish_request(struct request *request, cl_int status)
{
    if (status == CL_COMPLETE)
        g_print("%s: %u steps\n", request->name, request->steps);
    else
        g_print("%s: timed out\n", request->name);
    g_free(request);
}

/* GLib calls again while more is ready. */
static gboolean on_ready(gint fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer loop)
{
    cl_event_completion_ext done;
    cl_uint count;
    if (clWaitForEventSet(set, 0, 1, &done, &count) == CL_SUCCESS) {
        finish_request(done.user_data, done.status);
        CL(clReleaseEvent(done.event));
    }
    CL(clGetEventSetInfo(set, CL_EVENT_SET_SIZE_EXT, sizeof count, &count, NULL));
    if (count == 0)
        g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

int main(void)
{
    REQUIRE(open_device());
    int fd;
    set = clCreateEventSet(platform, NULL);
    CL(clGetEventSetInfo(set, CL_EVENT_SET_FD_EXT, sizeof fd, &fd, NULL));
    GMainLoop *loop = g_main_loop_new(NULL, FALSE);
    guint watch = g_unix_fd_add(fd, G_IO_IN, on_ready, loop);

    start_request("quick", 27, 60000 * MILLISECOND);
    start_request("endless", 0, 50 * MILLISECOND);
    g_main_loop_run(loop);

    g_source_remove(watch); /* before the set closes its descriptor */
    g_main_loop_unref(loop);
    CL(clReleaseEventSet(set));
    return 0;
}
