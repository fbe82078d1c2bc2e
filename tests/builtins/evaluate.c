#include "evaluate.h"

#include "util/buffer.h"

#include <stdlib.h>
#include <string.h>

static size_t size_of_type(const char *type)
{
    if (strstr(type, "char"))
        return 1;
    if (strstr(type, "short") || strstr(type, "half"))
        return 2;
    return strstr(type, "int") || strstr(type, "float") ? 4 : 8;
}

static void write_source(struct bt_buffer *source, const struct evaluation *e,
                         const struct column *columns, size_t count)
{
    bt_buffer_printf(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    if (e->width > 1)
        bt_buffer_printf(source,
                         "#define N(name) name##%u\n#define LOAD(p) N(vload)(i, p)\n"
                         "#define STORE(v, p) N(vstore)(v, i, p)\n",
                         e->width);
    else
        bt_buffer_printf(source, "#define N(name) name\n#define LOAD(p) p[i]\n"
                                 "#define STORE(v, p) p[i] = v\n");
    for (size_t i = 0; i < count; i++)
        bt_buffer_printf(source, "typedef N(%s) %c;\n", columns[i].type, "RXYZ"[i]);

    bt_buffer_printf(source, "#define convert_R N(convert_%s)\n", e->result.type);

    bt_buffer_printf(source, "kernel void evaluate(global %s *rs", columns[0].type);
    for (size_t i = 1; i < count; i++)
        bt_buffer_printf(source, ", global const %s *%cs", columns[i].type, "rxyz"[i]);
    bt_buffer_printf(source, ")\n{\nsize_t i = get_global_id(0);\nR r;\nN(int) n;\n");
    for (size_t i = 1; i < count; i++)
        bt_buffer_printf(source, "%c %c = LOAD(%cs);\n", "RXYZ"[i], "rxyz"[i], "rxyz"[i]);
    bt_buffer_printf(source, "R result = (%s);\nSTORE(result, rs);\n}\n", e->expression);
    cr_assert(!source->failed);
}

void evaluate(const struct evaluation *e)
{
    struct column columns[] = {e->result, e->x, e->y, e->z};
    size_t count = e->z.type ? 4 : e->y.type ? 3 : 2;

    struct bt_buffer source = {0};
    write_source(&source, e, columns, count);
    cl_kernel kernel = build_kernel(source.data, e->options ? e->options : "");
    bt_buffer_free(&source);

    cl_mem buffers[BT_COUNT(columns)];
    for (size_t i = 0; i < count; i++) {
        buffers[i] = make_buffer(e->count * size_of_type(columns[i].type),
                                 i == 0 ? NULL : columns[i].values);
        CL_OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    launch(kernel, e->count / BT_MAX(e->width, 1), 0);
    read_buffer(buffers[0], e->result.values, e->count * size_of_type(e->result.type));
}

static const uint16_t special_halves[] = {0,      0x8000, 1,      0x8001, 0x3ff,  0x400,
                                          0x3800, 0x3c00, 0xbc00, 0x4000, 0xc200, 0x7bff,
                                          0xfbff, 0x7c00, 0xfc00, 0x7e00};

size_t fill_with_halves(void *halves)
{
    uint16_t *bits = halves;
    size_t count = is_on_stand_in() ? HALF_COUNT / 32 : HALF_COUNT;
    for (size_t i = 0; i < count; i++)
        bits[i] = count == HALF_COUNT ? i
                  : i % 4             ? i * 40503
                                      : special_halves[i / 4 % BT_COUNT(special_halves)];
    return count;
}

void fill_with_partners(void *halves, size_t count, uint64_t seed)
{
    uint16_t *bits = halves;
    for (size_t i = 0; i < count; i++) {
        uint64_t r = next_random(&seed);
        bits[i] = r % 4 ? r >> 8 : special_halves[r / 4 % BT_COUNT(special_halves)];
    }
}
