/* How a load or store whose address or value differs between lanes is best done. */
#pragma once

#include "compiler/cpu/analysis/shapes.h"
#include "compiler/cpu/x86/subtarget.h"

/* Metadata of a prefetch that is worth making lane by lane, since each will move a row. */
#define BT_PREFETCHES_ROW "bt.row"

enum bt_pattern {
    BT_SAME_ADDRESS,
    BT_CONTIGUOUS,
    BT_REVERSED,
    BT_INTERLEAVED, /* records of a few elements: whole vectors are moved, and shuffled */
    BT_TABLE,       /* any place in a few registers' worth */
    BT_SCATTERED,
    BT_PER_LANE, /* atomic, volatile, or of a type that vectors do not hold */
};

struct bt_access {
    enum bt_pattern pattern;
    enum bt_certainty certainty; /* of the pattern, which otherwise gives way to BT_SCATTERED */

    /* What each lane moves. A small vector counts as one integer. */
    LLVMTypeRef element;
    unsigned element_bytes, element_count;

    unsigned record_length; /* in elements, when interleaved */
    unsigned block_length;  /* how many elements the processor shuffles among in one step */
    unsigned table_registers;
    bool is_aos;        /* the lanes' elements stay together, in one vector */
    bool is_irregular;  /* the addresses have no stride at all */
    bool uses_hardware; /* its gather or scatter is the fastest way, if there is no pattern */
    bool takes_mask;    /* or else the pattern needs all lanes to be active */
    bool mask_is_free;  /* or else a full one is worth testing for */
};

struct bt_access bt_classify_access(const struct bt_subtarget *target,
                                    const struct bt_shapes *shapes, LLVMValueRef inst);
