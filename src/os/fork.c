#include "os/fork.h"

static unsigned generation;

BT_IN_FORKED_CHILD(begin_generation)
{
    generation++;
}

unsigned bt_generation(void)
{
    return generation;
}
