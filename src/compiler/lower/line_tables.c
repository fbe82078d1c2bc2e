#include "compiler/lower/line_tables.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>

const char *bt_source_place(LLVMValueRef inst)
{
    unsigned length = 0, line = LLVMGetDebugLocLine(inst);
    const char *file = LLVMGetDebugLocFilename(inst, &length);
    if (!line)
        return "";
    size_t room = length + sizeof ":4294967295";
    char *place = BT_NEW(char, room);
    snprintf(place, room, "%.*s:%u", (int)length, file, line);
    return place;
}

void bt_drop_line_tables(struct bt_kernel *k)
{
    if (k->remarks || !bt_has_only_line_tables(k->module))
        return;
    LLVMStripModuleDebugInfo(k->module);
    k->debug_scope = NULL;
    k->debug_scopes = (struct bt_map){0};
}
