/* Lists whose links are embedded in their items, so that joining one cannot fail. */
#pragma once

#include "util/common.h"

/* ---- Rings: doubly linked, with one link as the head. An item outside any has no `next`. ---- */

struct bt_link {
    struct bt_link *next, *previous;
};

static inline void bt_ring_init(struct bt_link *head)
{
    head->next = head->previous = head;
}

static inline struct bt_link *bt_ring_first(const struct bt_link *head)
{
    return head->next == head ? NULL : head->next;
}

static inline void bt_ring_append(struct bt_link *head, struct bt_link *link)
{
    *link = (struct bt_link){.next = head, .previous = head->previous};
    head->previous->next = link;
    head->previous = link;
}

static inline void bt_ring_remove(struct bt_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->next = NULL;
}

/* ---- Queues: first in, first out. One starts as {0}. ---- */

struct bt_chain {
    struct bt_chain *next;
};

struct bt_fifo {
    struct bt_chain *last; /* leads round to the first */
};

static inline void bt_fifo_push(struct bt_fifo *fifo, struct bt_chain *item)
{
    item->next = fifo->last ? fifo->last->next : item;
    if (fifo->last)
        fifo->last->next = item;
    fifo->last = item;
}

static inline struct bt_chain *bt_fifo_pop(struct bt_fifo *fifo)
{
    if (!fifo->last)
        return NULL;
    struct bt_chain *first = fifo->last->next;
    if (first == fifo->last)
        fifo->last = NULL;
    else
        fifo->last->next = first->next;
    return first;
}
