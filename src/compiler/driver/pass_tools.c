#include "compiler/driver/pass_tools.h"

#include "compiler/driver/targets.h"
#include "util/file.h"

#include <err.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct bt_code_generator *generator(enum bt_target_kind target)
{
    return bt_find_code_generator(target, NULL);
}

void bt_list_passes(enum bt_target_kind target)
{
    for (const struct bt_pass *pass = generator(target)->passes; pass->name; pass++) {
        switch (pass->kind) {
        case BT_STAGE: printf("On %s:\n", pass->name); break;
        case BT_REQUIRED: printf("  %s\n", pass->name); break;
        case BT_OPTIMISATION: printf("  %s (optional)\n", pass->name); break;
        case BT_PART: printf("    %s (optional)\n", pass->name); break;
        }
    }
}

const char *bt_check_pass_name(enum bt_target_kind target, const char *name)
{
    const struct bt_pass *pass = bt_find_pass(generator(target)->passes, name);
    if (!pass || pass->kind == BT_PART)
        errx(BT_EXIT_USAGE, "'%s' is not a pass of its own; see --list-passes", name);
    return name;
}

const char *bt_check_optimisation_name(enum bt_target_kind target, const char *name)
{
    const struct bt_pass *pass = bt_find_pass(generator(target)->passes, name);
    if (!pass || pass->kind == BT_REQUIRED)
        errx(BT_EXIT_USAGE, "'%s' is not an optional pass; see --list-passes", name);
    return name;
}

void bt_run_pass_on_text(enum bt_target_kind target, const char *file_name, struct bt_span text,
                         const struct bt_generate_job *job, struct bt_buffer *output)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(text.data, text.size, file_name);
    LLVMModuleRef module;
    char *error;
    if (LLVMParseIRInContext2(context, buffer, &module, &error))
        errx(EXIT_FAILURE, "%s", error);

    struct bt_buffer log = {0};
    bool done = generator(target)->generate(module, job, output, &log);
    bt_write_descriptor(STDERR_FILENO, bt_buffer_span(&log));
    if (!done)
        exit(EXIT_FAILURE);
    bt_buffer_free(&log);
    LLVMDisposeMemoryBuffer(buffer);
    LLVMContextDispose(context);
}
