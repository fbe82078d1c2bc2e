/* The texture unit: a linear filter that clamps to the edges, with weights of eight bits. */
#include "machine/texture.h"

#include "machine/machine.h"

#include <math.h>

unsigned channel_size(const struct bt_cu_resource *texture)
{
    switch (texture->format) {
    case BT_CU_AD_FORMAT_UNSIGNED_INT8: return 1;
    case BT_CU_AD_FORMAT_UNSIGNED_INT16:
    case BT_CU_AD_FORMAT_SIGNED_INT16:
    case BT_CU_AD_FORMAT_HALF: return 2;
    default: return 0;
    }
}

static double read_channel(const struct bt_cu_resource *texture, size_t x, size_t y, unsigned c)
{
    const void *place = backing_of(texture->address) + y * texture->pitch +
                        (x * texture->channels + c) * channel_size(texture);
    switch (texture->format) {
    case BT_CU_AD_FORMAT_UNSIGNED_INT8: return *(const uint8_t *)place / 255.0;
    case BT_CU_AD_FORMAT_UNSIGNED_INT16: return *(const uint16_t *)place / 65535.0;
    case BT_CU_AD_FORMAT_SIGNED_INT16: return fmax(*(const int16_t *)place / 32767.0, -1);
    default: return (double)*(const _Float16 *)place;
    }
}

/* The two texels along one dimension. */
struct span {
    size_t at[2];
    double weight[2];
};

static struct span span_at(uint32_t bits, size_t size)
{
    float coordinate;
    memcpy(&coordinate, &bits, sizeof coordinate);
    double centred = rint(fmin(fmax(coordinate - 0.5, 0), (double)size - 1) * 256) / 256;
    double lower = floor(centred);
    return (struct span){{(size_t)lower, (size_t)ceil(centred)},
                         {1 - (centred - lower), centred - lower}};
}

static double filter(const struct bt_cu_resource *texture, uint32_t x, uint32_t y, unsigned c)
{
    struct span across = span_at(x, texture->width), down = span_at(y, texture->height);
    double sum = 0;
    for (unsigned i = 0; i < 4; i++)
        sum += across.weight[i % 2] * down.weight[i / 2] *
               read_channel(texture, across.at[i % 2], down.at[i / 2], c);
    return sum;
}

void read_texture(struct machine *m, const struct instruction *inst, uint32_t lanes,
                  const uint64_t *const in[4])
{
    FOR_LANES (lane, lanes) {
        const struct bt_cu_resource *texture = (const void *)in[0][lane];
        uint32_t x = in[1][lane], y = in[2][lane];
        bool filters = is_real(inst->second_type);
        if (!texture || (!filters && (x >= texture->width || y >= texture->height))) {
            raise_fault(m, inst, ILLEGAL_ADDRESS, "no such texel in texture", (uintptr_t)texture);
            return;
        }
        for (unsigned c = 0; c < 4; c++) {
            float value =
                c >= texture->channels
                    ? NAN
                    : (float)(filters ? filter(texture, x, y, c) : read_channel(texture, x, y, c));
            memcpy(&m->registers[inst->out[c].index][lane], &value, sizeof value);
        }
    }
}
