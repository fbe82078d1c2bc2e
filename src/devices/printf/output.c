#include "devices/printf/output.h"

#include "util/file.h"

#include <stdio.h>
#include <unistd.h>

/* What the host has printed comes first. The text itself goes round the host's stream, whose
 * orientation and error state are not ours to change; its lock keeps calls whole. */
void bt_write_printed(struct bt_buffer *text)
{
    flockfile(stdout);
    fflush_unlocked(stdout);
    bt_write_descriptor(STDOUT_FILENO, bt_buffer_span(text));
    funlockfile(stdout);
    text->size = 0;
}
