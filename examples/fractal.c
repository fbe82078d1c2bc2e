#include "fractal.h"

#include <string.h>

static const char source[] =
    "float3 colour_at(double cx, double cy)\n"
    "{\n"
    "    const int limit = 4000;\n"
    "    double x = 0, y = 0;\n"
    "    int n = 0;\n"
    "    for (; n < limit && x * x + y * y < 256; n++) {\n"
    "        double next = x * x - y * y + cx;\n"
    "        y = 2 * x * y + cy;\n"
    "        x = next;\n"
    "    }\n"
    "    float smooth = n + 4 - log2(log2((float)(x * x + y * y)));\n"
    "    return n < limit ? 128 + 127 * cos(0.45f * sqrt(smooth) + (float3)(3, 3.6f, 4.1f)) : 0;\n"
    "}\n"
    "\n"
    "kernel void mandelbrot(global uchar4 *pixels, double left, double top, double pixel, int "
    "side)\n"
    "{\n"
    "    int column = get_global_id(0), row = get_global_id(1);\n"
    "    float3 sum = 0;\n"
    "    for (int i = 0; i < side * side; i++)\n"
    "        sum += colour_at(left + (column * side + i % side) * pixel / side,\n"
    "                         top - (row * side + i / side) * pixel / side);\n"
    "    pixels[row * get_global_size(0) + column] =\n"
    "        (uchar4)(convert_uchar3_sat(sum / (side * side)), 255);\n"
    "}\n";

const struct view first_view = {-0.7453, 0.1127, 1.5e-5};

static size_t size_of(int step)
{
    return (size_t)(WIDTH / step) * (HEIGHT / step) * sizeof(uint32_t);
}

struct canvas new_canvas(int step)
{
    return (struct canvas){step, 1, new_zeroed_buffer(size_of(step))};
}

cl_event enqueue_fractal(cl_command_queue queue, struct canvas canvas, struct view view)
{
    static cl_kernel kernel;
    if (!kernel)
        kernel = new_kernel(build_program(source), "mandelbrot");

    double arguments[] = {view.x - view.pixel * WIDTH / 2, view.y + view.pixel * HEIGHT / 2,
                          view.pixel * canvas.step};
    CL(clSetKernelArg(kernel, 0, sizeof canvas.buffer, &canvas.buffer));
    for (cl_uint i = 0; i < COUNT(arguments); i++)
        CL(clSetKernelArg(kernel, 1 + i, sizeof *arguments, &arguments[i]));
    CL(clSetKernelArg(kernel, 4, sizeof canvas.samples, &canvas.samples));

    size_t size[] = {WIDTH / canvas.step, HEIGHT / canvas.step},
           group[] = {canvas.step > 1 ? 120 : 64, 1};
    cl_event event;
    CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, group, 0, NULL, &event));
    return event;
}

const uint32_t *read_canvas(cl_command_queue queue, struct canvas canvas)
{
    static uint32_t pixels[WIDTH * HEIGHT];
    CL(clEnqueueReadBuffer(queue, canvas.buffer, CL_TRUE, 0, size_of(canvas.step), pixels, 0, NULL,
                           NULL));
    return pixels;
}

bool canvas_shows(cl_command_queue queue, struct canvas canvas, struct view view)
{
    static uint32_t expected[WIDTH * HEIGHT];
    struct canvas fresh = new_canvas(canvas.step);
    fresh.samples = canvas.samples;
    CL(clReleaseEvent(enqueue_fractal(queue, fresh, view)));
    memcpy(expected, read_canvas(queue, fresh), size_of(canvas.step));
    CL(clReleaseMemObject(fresh.buffer));
    return expected[0] && memcmp(expected, read_canvas(queue, canvas), size_of(canvas.step)) == 0;
}
