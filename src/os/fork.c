#include "os/fork.h"

static unsigned fork_epoch;

BT_IN_FORKED_CHILD(begin_epoch)
{
    fork_epoch++;
}

unsigned bt_fork_epoch(void)
{
    return fork_epoch;
}
