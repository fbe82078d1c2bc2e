#include "scheduler/graph/external.h"

#include "scheduler/graph/graph.h"

#include <stdlib.h>

static void free_external(struct bt_node *external)
{
    free(external);
}

struct bt_node *bt_external_new(void)
{
    static const struct bt_node_owner heap = {.destroy = free_external};
    struct bt_node *external = malloc(sizeof *external);
    if (external)
        bt_node_init(external, &heap);
    return external;
}

bool bt_external_end(struct bt_node *external, cl_int status)
{
    struct bt_worklist worklist = {0};
    bool claimed = bt_node_claim_end(external, BT_PENDING, status, &worklist);
    bt_worklist_run(&worklist);
    return claimed;
}
