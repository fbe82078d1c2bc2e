/* Draws a fractal while simulated input keeps making the frame stale: once waiting stale frames
 * out, as standard OpenCL must, and once cancelling them.
 *
 *     fractal_demo [PICTURE.png]
 *
 * A frame is a coarse preview and then the full picture. Input comes in drags of several moves.
 */
#include "fractal.h"

#include <png.h>
#include <stdio.h>

enum { DRAGS = 3, MOVES = 6 };
enum { PREVIEW, PICTURE, INPUT, EVENTS };

static cl_command_queue queue;
static struct canvas preview, picture;

static struct view view_after(int moves)
{
    struct view view = first_view;
    view.x += 12 * view.pixel * (moves - MOVES);
    return view;
}

static double milliseconds_since(uint64_t time)
{
    return (double)(now() - time) / MILLISECOND;
}

/* Waits for any of the events that are not NULL. Releases the one that ended, and clears it. */
static int wait_for_one(cl_event events[EVENTS])
{
    cl_event list[EVENTS];
    int slots[EVENTS];
    cl_uint count = 0, index;
    for (int slot = 0; slot < EVENTS; slot++) {
        slots[count] = slot;
        if (events[slot])
            list[count++] = events[slot];
    }
    CL(clWaitForAnyEvent(count, list, CL_WAIT_FOREVER_EXT, &index));
    REQUIRE(status_of(list[index]) == CL_COMPLETE);
    CL(clReleaseEvent(list[index]));
    events[slots[index]] = NULL;
    return slots[index];
}

static void cancel_frame(cl_event events[EVENTS])
{
    int first = events[PREVIEW] ? PREVIEW : PICTURE;
    CL(clCancelEvents(INPUT - first, &events[first]));
    for (int slot = first; slot < INPUT; slot++) {
        CL(clReleaseEvent(events[slot]));
        events[slot] = NULL;
    }
}

/* Measures from each move to a preview that shows it, and from the last to the full picture. */
static void drag(bool cancels, uint64_t interval, double preview_latencies[MOVES],
                 double *picture_latency)
{
    cl_event events[EVENTS] = {NULL};
    uint64_t start = now();
    int made = 0, drawing = 0, shown = 0; /* numbers of moves */
    while (drawing < MOVES || events[PICTURE]) {
        if (made < MOVES && !events[INPUT])
            events[INPUT] =
                clCreateTimerEvent(context, CL_TIMER_ABSOLUTE_EXT, start + made * interval, NULL);

        int ended = wait_for_one(events);
        for (; ended == PREVIEW && shown < drawing; shown++)
            preview_latencies[shown] = milliseconds_since(start + shown * interval);
        made += ended == INPUT;
        if (ended == INPUT && cancels && events[PICTURE])
            cancel_frame(events);

        if (drawing < made && !events[PICTURE]) {
            drawing = made;
            events[PREVIEW] = enqueue_fractal(queue, preview, view_after(made));
            events[PICTURE] = enqueue_fractal(queue, picture, view_after(made));
        }
    }
    *picture_latency = milliseconds_since(start + (MOVES - 1) * interval);
}

static void measure(const char *title, bool cancels, uint64_t interval)
{
    double previews[DRAGS * MOVES], pictures[DRAGS];
    for (int i = 0; i < DRAGS; i++)
        drag(cancels, interval, &previews[i * MOVES], &pictures[i]);
    REQUIRE(canvas_shows(queue, picture, view_after(MOVES)));
    printf("%-26s %9.1f ms %14.1f ms\n", title, quantile(previews, COUNT(previews), 0.5),
           quantile(pictures, COUNT(pictures), 0.5));
}

static uint64_t time_picture(void)
{
    uint64_t start = now();
    CL(clReleaseEvent(enqueue_fractal(queue, picture, first_view)));
    CL(clFinish(queue));
    return now() - start;
}

static void write_png(const char *path)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, path, 0, read_canvas(queue, picture), 0, NULL))
        fail(image.message, __FILE__, __LINE__);
    printf("\nThe last frame is in %s\n", path);
}

int main(int argc, char **argv)
{
    REQUIRE(open_device());
    queue = new_queue(0, 0);
    preview = new_canvas(PREVIEW_STEP);
    picture = new_canvas(1);

    time_picture(); /* the first includes compiling */
    uint64_t frame_time;
    while ((frame_time = time_picture()) < 50 * MILLISECOND) /* a fast device draws a finer one */
        picture.samples *= 2;

    char name[256];
    uint64_t interval = frame_time * 3 / 10;
    CL(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("On %s, with %d x %d samples to a pixel.\n", name, picture.samples, picture.samples);
    printf("A picture of %d x %d takes %.0f ms, and input arrives every %.0f ms.\n\n", WIDTH,
           HEIGHT, (double)frame_time / MILLISECOND, (double)interval / MILLISECOND);
    printf("%-26s %12s %17s\n", "Median input-to-frame time", "to preview", "to full picture");
    measure("waiting stale frames out", false, interval);
    measure("cancelling them", true, interval);
    write_png(argc > 1 ? argv[1] : "fractal.png");
    return 0;
}
