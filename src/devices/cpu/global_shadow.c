/* A hash table of pages, which are made as they are touched. A page has a cell for every four
 * bytes, until an access splits such a word; from then on, it has one for each byte. */
#include "devices/cpu/global_shadow.h"

#include "os/lock.h"
#include "util/common.h"

#include <CL/cl_ext_sched.h>
#include <stdlib.h>

enum { PAGE_SIZE = 1 << 12, BUCKETS = 1 << 14, WORD = 4 };

/* Nobody's has the tag 0. */
struct visit {
    uint32_t tag, group, interval;
};

struct cell {
    struct visit writer, readers[2];
    uint32_t value;
};

struct page {
    struct page *next;
    const void *launch;
    uint64_t number;
    unsigned granule;
    struct cell *cells;
};

struct bt_global_shadow {
    struct bucket {
        struct bt_lock lock; /* guards the pages and their cells */
        struct page *pages;
    } buckets[BUCKETS];
};

struct bt_global_shadow *bt_global_shadow_new(void)
{
    return calloc(1, sizeof(struct bt_global_shadow));
}

void bt_global_shadow_free(struct bt_global_shadow *shadow)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct page *page = shadow->buckets[i].pages, *next; page; page = next) {
            next = page->next;
            free(page->cells);
            free(page);
        }
    }
    free(shadow);
}

/* ---- Pages ---- */

static bool refine(struct page *page, unsigned granule)
{
    struct cell *cells = calloc(PAGE_SIZE / granule, sizeof *cells);
    if (!cells)
        return false;
    for (unsigned i = 0; page->cells && i < PAGE_SIZE; i++)
        cells[i] = page->cells[i / WORD];
    free(page->cells);
    page->cells = cells;
    page->granule = granule;
    return true;
}

/* Its cells are no larger than `granule`. NULL if memory ran out. */
static struct page *page_in(struct bucket *bucket, const void *launch, uint64_t number,
                            unsigned granule)
{
    struct page *page = bucket->pages;
    while (page && (page->number != number || page->launch != launch))
        page = page->next;
    if (!page && (page = malloc(sizeof *page))) {
        *page = (struct page){.next = bucket->pages, .launch = launch, .number = number};
        bucket->pages = page;
    }
    return page && ((page->cells && page->granule <= granule) || refine(page, granule)) ? page
                                                                                        : NULL;
}

/* ---- Cells ---- */

struct visitor {
    struct visit visit;
    uint32_t identity_mask, value;
    bool writes;
};

static bool is_over(const struct visit *earlier, const struct visitor *me)
{
    return !earlier->tag ||
           (earlier->group == me->visit.group && earlier->interval != me->visit.interval);
}

static bool is_mine(const struct visit *earlier, const struct visitor *me)
{
    return earlier->group == me->visit.group &&
           !((earlier->tag ^ me->visit.tag) & me->identity_mask);
}

static bool conflicts(const struct visit *earlier, const struct visitor *me)
{
    return !is_over(earlier, me) && !is_mine(earlier, me) &&
           !(earlier->tag & me->visit.tag & BT_TAG_IS_ATOMIC);
}

/* Of the two readers that it keeps, one races with any later writer that some reader races with. */
static void add_reader(struct cell *cell, const struct visitor *me)
{
    struct visit *first = &cell->readers[0], *second = &cell->readers[1];
    if (is_over(first, me))
        *first = me->visit;
    else if (!is_mine(first, me) && (!second->tag || second->group == first->group))
        *second = me->visit;
}

static bool has_read(const struct cell *cell, const struct visitor *me)
{
    return !is_over(&cell->readers[0], me) && is_mine(&cell->readers[0], me);
}

/* Returns the access that this one races with, or NULL. One that repeats an earlier is harmless. */
static const struct visit *visit_cell(struct cell *cell, const struct visitor *me)
{
    bool is_written = !is_over(&cell->writer, me);
    bool repeats = me->writes ? is_written && cell->value == me->value : has_read(cell, me);
    if (!repeats && conflicts(&cell->writer, me))
        return &cell->writer;
    if (!me->writes) {
        add_reader(cell, me);
        return NULL;
    }
    for (int i = 0; i < 2 && !repeats; i++)
        if (conflicts(&cell->readers[i], me))
            return &cell->readers[i];
    if (!is_written || !(me->visit.tag & BT_TAG_IS_ATOMIC))
        cell->writer = me->visit;
    cell->value = me->value;
    return NULL;
}

static cl_int visit_page(struct page *page, uint64_t start, uint64_t end, const struct visitor *me,
                         struct bt_kernel_fault *race)
{
    unsigned shift = __builtin_ctz(page->granule);
    for (uint64_t at = start; at < end; at += page->granule) {
        struct cell *cell = &page->cells[at % PAGE_SIZE >> shift];
        const struct visit *other = visit_cell(cell, me);
        if (!other)
            continue;
        race->race.tag = other->tag;
        race->race.group = other->group;
        race->race.writes = other == &cell->writer;
        return CL_KERNEL_FAULT_EXT;
    }
    return CL_SUCCESS;
}

cl_int bt_global_shadow_note(struct bt_global_shadow *shadow, const void *launch, uint32_t interval,
                             struct bt_global_access *access)
{
    struct bt_kernel_fault *race = &access->race;
    const struct visitor me = {.visit = {race->race.tag, race->race.group, interval},
                               .identity_mask = race->kind >> BT_FAULT_DETAIL_SHIFT,
                               .value = access->value,
                               .writes = race->kind & BT_FAULT_WRITES};
    uint64_t end = access->address + race->race.bytes;
    unsigned granule = (access->address | end) % WORD ? 1 : WORD;
    cl_int status = CL_SUCCESS;
    for (uint64_t at = access->address, next; at < end && status == CL_SUCCESS; at = next) {
        uint64_t number = at / PAGE_SIZE;
        struct bucket *bucket = &shadow->buckets[number % BUCKETS];
        next = BT_MIN(end, (number + 1) * PAGE_SIZE);
        bt_lock(&bucket->lock);
        struct page *page = page_in(bucket, launch, number, granule);
        status = page ? visit_page(page, at, next, &me, race) : CL_OUT_OF_HOST_MEMORY;
        bt_unlock(&bucket->lock);
    }
    return status;
}
