/* What runs the steps of a workload: an OpenCL runtime, or the host's own code. A backend also has
 * build(), add_step() and sampler() of harness.h. */
#pragma once

#include "harness.h"

enum { MAX_ITEMS = 64 }; /* of each kind, per workload */

/* A buffer or an image. */
typedef struct {
    cl_mem mem;
    size_t bytes;         /* without the guard */
    size_t region[3];     /* zero for a buffer */
    const void *initial;  /* for inout buffers */
    unsigned char *stage; /* host copy, for writable objects */
} Object;

/* ---- From the backend ---- */

void open_backend(void);
void close_backend(void);

/* Names the optional feature that it lacks, or returns NULL. */
const char *missing_feature(Needs needs);

/* With `data`, these are only read. */
cl_mem create_buffer(const void *data, size_t bytes);
cl_mem create_image(const void *data, cl_channel_type type, size_t width, size_t height);

/* Between an object and its stage. `bytes` includes a buffer's guard. */
void write_object(const Object *object, size_t bytes);
void read_object(const Object *object, size_t bytes);

/* Returns when all have finished. */
void run_steps(void);

/* All that was made for a workload. */
void release_workload(const Object *objects, int count);

/* ---- From the harness ---- */

_Noreturn void die(const char *message, const char *detail);
_Noreturn void wrong(const char *format, ...); /* ends the workload */
int next_slot(int *count);

void *compile_to_spirv(const char *clang, const char *source, const char *options, size_t *size);
