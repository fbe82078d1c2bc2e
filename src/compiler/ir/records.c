/* Transposes between records and fields.
 *
 *   records:  xyzw xyzw | xyzw xyzw | xyzw xyzw | xyzw xyzw
 *   fields:   xxxx xxxx | yyyy yyyy | zzzz zzzz | wwww wwww
 *
 * For a power of two of fields, whole blocks first move to where their lanes are. Then rounds of
 * two-input shuffles within the blocks do the rest, in fewer steps than the back end finds for one
 * big shuffle, and in less of its time.
 */
#include "compiler/ir/vectors.h"

#include <string.h>

struct matrix {
    LLVMBuilderRef b;
    LLVMValueRef *vectors;
    unsigned count, length, block; /* the last two in elements */
    bool to_fields;
};

/* Treats the blocks of all vectors as a matrix of `columns`, and transposes that. */
static void transpose_blocks(const struct matrix *m, unsigned columns)
{
    unsigned each = m->length / m->block, total = m->count * each, rows = total / columns;
    LLVMValueRef *blocks = BT_NEW(LLVMValueRef, total);
    for (unsigned i = 0; i < total; i++)
        blocks[i % columns * rows + i / columns] =
            bt_slice(m->b, m->vectors[i / each], i % each * m->block, m->block);
    for (unsigned i = 0; i < m->count; i++)
        m->vectors[i] = bt_concatenate(m->b, blocks + i * each, each);
}

/* In each block: the even or odd elements of both vectors, or their low or high halves zipped. */
static LLVMValueRef shuffle_blocks(const struct matrix *m, LLVMValueRef first, LLVMValueRef second,
                                   unsigned which)
{
    int *indices = BT_NEW(int, m->length);
    for (unsigned i = 0; i < m->length; i++) {
        unsigned at = i % m->block;
        unsigned from =
            m->to_fields ? 2 * at + which : at % 2 * m->block + (which * m->block + at) / 2;
        indices[i] = (int)(from / m->block * m->length + (i - at) + from % m->block);
    }
    return bt_shuffle(m->b, first, second, indices, m->length);
}

/* Of `count` vectors, in each block of which the records are whole. */
static void transpose_within_blocks(const struct matrix *m, LLVMValueRef *vectors, unsigned count)
{
    LLVMValueRef *old = BT_NEW(LLVMValueRef, count);
    unsigned half = count / 2;
    for (unsigned round = 1; round < count; round *= 2) {
        memcpy(old, vectors, count * sizeof *old);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = m->to_fields
                             ? shuffle_blocks(m, old[i % half * 2], old[i % half * 2 + 1], i / half)
                             : shuffle_blocks(m, old[i / 2], old[half + i / 2], i % 2);
    }
}

/* Records longer than a block are taken a block's worth of fields at a time. */
static void transpose_squares(const struct matrix *m)
{
    unsigned side = BT_MIN(m->count, m->block), squares = m->count / side;
    LLVMValueRef *old = BT_NEW(LLVMValueRef, m->count), *square = BT_NEW(LLVMValueRef, side);
    memcpy(old, m->vectors, m->count * sizeof *old);
    for (unsigned s = 0; s < squares; s++) {
        for (unsigned i = 0; i < side; i++)
            square[i] = old[m->to_fields ? i * squares + s : s * side + i];
        transpose_within_blocks(m, square, side);
        for (unsigned i = 0; i < side; i++)
            m->vectors[m->to_fields ? s * side + i : i * squares + s] = square[i];
    }
}

static void shuffle_all_at_once(const struct matrix *m)
{
    LLVMValueRef all = bt_concatenate(m->b, m->vectors, m->count);
    int *indices = BT_NEW(int, m->length);
    for (unsigned v = 0; v < m->count; v++) {
        for (unsigned i = 0, at = v * m->length; i < m->length; i++, at++)
            indices[i] =
                (int)(m->to_fields ? i * m->count + v : at % m->count * m->length + at / m->count);
        m->vectors[v] = bt_shuffle(m->b, all, NULL, indices, m->length);
    }
}

static void transpose(struct matrix m)
{
    m.length = bt_length_of(m.vectors[0]);
    m.block = BT_MIN(m.block, m.length);
    if (m.count == 1)
        return;
    if (!bt_is_power_of_two(m.count)) {
        shuffle_all_at_once(&m);
    } else if (m.to_fields) {
        transpose_blocks(&m, m.count);
        transpose_squares(&m);
    } else {
        transpose_squares(&m);
        transpose_blocks(&m, m.length / m.block);
    }
}

void bt_deinterleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count, unsigned block)
{
    transpose((struct matrix){b, vectors, count, .block = block, .to_fields = true});
}

void bt_interleave(LLVMBuilderRef b, LLVMValueRef *vectors, unsigned count, unsigned block)
{
    transpose((struct matrix){b, vectors, count, .block = block});
}
