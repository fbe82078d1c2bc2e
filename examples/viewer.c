/* An interactive fractal viewer. Drag to pan, scroll to zoom, and press Q to quit.
 *
 * Each move cancels the stale frame. A coarse preview runs on a high-priority queue, and so takes
 * the workers from the full picture, whose progress shows as a bar.
 */
#include "fractal.h"

#include <SDL.h>
#include <math.h>
#include <stdio.h>

enum { PREVIEW, PICTURE, LAYERS };

static struct layer {
    cl_command_queue queue;
    struct canvas canvas;
    SDL_Texture *texture;
    cl_event drawing; /* NULL once it is in the texture */
} layers[LAYERS];

static SDL_Renderer *renderer;
static struct view view;
static int shown = PREVIEW, cancelled;

static void open_layer(struct layer *layer, int step, cl_queue_priority_khr priority)
{
    layer->queue = new_queue(CL_QUEUE_PRIORITY_KHR, priority);
    layer->canvas = new_canvas(step);
    layer->texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32,
                                       SDL_TEXTUREACCESS_STREAMING, WIDTH / step, HEIGHT / step);
    REQUIRE(layer->texture);
}

static void CL_CALLBACK wake_main_loop(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)unused;
    if (status == CL_COMPLETE)
        SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static void draw(struct layer *layer)
{
    if (layer->drawing) {
        CL(clCancelEvent(layer->drawing));
        CL(clReleaseEvent(layer->drawing));
        cancelled += layer == &layers[PICTURE];
    }
    layer->drawing = enqueue_fractal(layer->queue, layer->canvas, view);
    CL(clSetEventCallback(layer->drawing, CL_COMPLETE, wake_main_loop, NULL));
}

static void collect(struct layer *layer)
{
    if (!layer->drawing || status_of(layer->drawing) != CL_COMPLETE)
        return;
    CL(clReleaseEvent(layer->drawing));
    layer->drawing = NULL;
    SDL_UpdateTexture(layer->texture, NULL, read_canvas(layer->queue, layer->canvas),
                      WIDTH / layer->canvas.step * (int)sizeof(uint32_t));
    shown = (int)(layer - layers);
    if (shown == PICTURE)
        printf("drew %.9f %+.9fi at %.3g a pixel\n", view.x, view.y, view.pixel);
}

static void present(void)
{
    SDL_RenderCopy(renderer, layers[shown].texture, NULL, NULL);
    if (layers[PICTURE].drawing) {
        cl_ulong progress[2];
        CL(clGetEventInfo(layers[PICTURE].drawing, CL_EVENT_PROGRESS_EXT, sizeof progress, progress,
                          NULL));
        SDL_SetRenderDrawColor(renderer, 30, 30, 30, 255);
        SDL_RenderFillRect(renderer, &(SDL_Rect){0, HEIGHT - 12, WIDTH, 12});
        SDL_SetRenderDrawColor(renderer, 90, 220, 120, 255);
        SDL_RenderFillRect(
            renderer, &(SDL_Rect){0, HEIGHT - 10, (int)(WIDTH * progress[0] / progress[1]), 8});
    }
    SDL_RenderPresent(renderer);
}

/* Keeps the point under the pointer where it is. */
static void zoom(double factor)
{
    int x, y;
    SDL_GetMouseState(&x, &y);
    double pixel = fmin(fmax(view.pixel * factor, 1e-15), 0.01);
    view.x += (x - WIDTH / 2.0) * (view.pixel - pixel);
    view.y -= (y - HEIGHT / 2.0) * (view.pixel - pixel);
    view.pixel = pixel;
}

/* Handles all the input that there is. Returns false when it is time to quit. */
static bool handle_input(bool *moved)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_q))
            return false;
        if (event.type == SDL_MOUSEMOTION && event.motion.state & SDL_BUTTON_LMASK) {
            view.x -= event.motion.xrel * view.pixel;
            view.y += event.motion.yrel * view.pixel;
            *moved = true;
        } else if (event.type == SDL_MOUSEWHEEL) {
            zoom(pow(0.8, event.wheel.y));
            *moved = true;
        }
    }
    return true;
}

static void run(void)
{
    for (bool moved = true, preview_is_stale = false; handle_input(&moved); moved = false) {
        if (moved)
            draw(&layers[PICTURE]);
        /* A preview is left to finish, or a fast drag would never see one. */
        collect(&layers[PREVIEW]);
        preview_is_stale |= moved;
        if (preview_is_stale && !layers[PREVIEW].drawing) {
            draw(&layers[PREVIEW]);
            preview_is_stale = false;
        }
        if (!layers[PREVIEW].drawing)
            collect(&layers[PICTURE]);
        present();
        SDL_WaitEventTimeout(NULL, layers[PICTURE].drawing ? 30 : -1);
    }
}

int main(void)
{
    REQUIRE(open_device());
    SDL_Window *window;
    if (SDL_Init(SDL_INIT_VIDEO) ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer))
        fail(SDL_GetError(), __FILE__, __LINE__);
    SDL_SetWindowTitle(window, "Baton");
    setvbuf(stdout, NULL, _IOLBF, 0);

    open_layer(&layers[PREVIEW], PREVIEW_STEP, CL_QUEUE_PRIORITY_HIGH_KHR);
    open_layer(&layers[PICTURE], 1, CL_QUEUE_PRIORITY_LOW_KHR);
    view = first_view;
    run();

    /* The cancelled frames must have left no trace in a finished one. */
    struct layer *picture = &layers[PICTURE];
    REQUIRE(picture->drawing || canvas_shows(picture->queue, picture->canvas, view));
    printf("cancelled %d stale frames\n", cancelled);
    return 0;
}
