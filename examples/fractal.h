/* The picture that fractal_demo and the viewer draw. */
#pragma once

#include "common.h"

enum { WIDTH = 960, HEIGHT = 600, PREVIEW_STEP = 8 };

/* The centre of the picture in the complex plane, and the size of a pixel there. */
struct view {
    double x, y, pixel;
};

extern const struct view first_view;

/* Holds every `step`th pixel each way, as the bytes red, green, blue and alpha. */
struct canvas {
    int step;
    int samples; /* along each side of a pixel; 1 in a new canvas */
    cl_mem buffer;
};

struct canvas new_canvas(int step);
cl_event enqueue_fractal(cl_command_queue queue, struct canvas canvas, struct view view);

/* The result is good until the next call. */
const uint32_t *read_canvas(cl_command_queue queue, struct canvas canvas);

/* Whether the canvas holds just what a fresh and undisturbed drawing of the view does. */
bool canvas_shows(cl_command_queue queue, struct canvas canvas, struct view view);
