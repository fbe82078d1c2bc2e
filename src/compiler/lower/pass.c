#include "compiler/lower/pass.h"

#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"
#include "util/file.h"

#include <llvm-c/Analysis.h>
#include <string.h>
#include <unistd.h>

const struct bt_pass *bt_find_pass(const struct bt_pass *passes, const char *name)
{
    for (const struct bt_pass *pass = passes; pass->name; pass++)
        if (pass->kind != BT_STAGE && strcmp(pass->name, name) == 0)
            return pass;
    return NULL;
}

static void verify(struct bt_kernel *k, const char *when, const char *pass)
{
    char *faults = NULL;
    if (LLVMVerifyModule(k->module, LLVMReturnStatusAction, &faults)) {
        bt_buffer_printf(k->log, "error: the IR is not valid %s %s:\n%s", when, pass, faults);
        k->has_failed = true;
    }
    LLVMDisposeMessage(faults);
}

void bt_verify(struct bt_kernel *k)
{
    verify(k, "in kernel", k->name);
}

static void run(const struct bt_pass *pass, struct bt_kernel *k)
{
    if ((pass->when && !pass->when(k)) || bt_is_skipped(pass->name))
        return;

    LLVMClearInsertionPosition(k->b);
    LLVMSetCurrentDebugLocation2(k->b, NULL);
    if (pass->run) {
        pass->run(k);
    } else if (pass->run_on_each) {
        struct bt_list functions = bt_item_functions(k);
        BT_FOR_EACH (LLVMValueRef, function, functions)
            pass->run_on_each(k, function);
    } else {
        bt_run_passes(k->machine, k->module, pass->llvm);
    }
    if (bt_debug_options.verifies_each && !k->has_failed)
        verify(k, "after", pass->name);
}

static void print(const struct bt_pipeline *pipeline, const struct bt_pass *pass,
                  struct bt_kernel *k, struct bt_buffer *text)
{
    bt_buffer_printf(text, "; After %s\n", pass->name);
    bt_print_with_state(k, pipeline->transfer_state, text);
}

/* At once, since a later pass may crash. */
static void print_if_asked(const struct bt_pipeline *pipeline, const struct bt_pass *pass,
                           struct bt_kernel *k)
{
    const char *asked = bt_debug_options.print_after;
    if (!asked || (strcmp(asked, "all") != 0 && strcmp(asked, pass->name) != 0))
        return;
    struct bt_buffer text = {0};
    print(pipeline, pass, k, &text);
    bt_write_descriptor(STDOUT_FILENO, bt_buffer_span(&text));
    bt_buffer_free(&text);
}

bool bt_run_pipeline(const struct bt_pipeline *pipeline, struct bt_kernel *k)
{
    for (const struct bt_pass *pass = pipeline->passes; pass->name && !k->has_failed; pass++) {
        if (pass->kind == BT_PART || pass->kind == BT_STAGE)
            continue;
        run(pass, k);
        print_if_asked(pipeline, pass, k);
        if (bt_debug_options.stops_there && strcmp(bt_debug_options.print_after, pass->name) == 0)
            break;
    }
    return !k->has_failed;
}

bool bt_run_one_pass(const struct bt_pipeline *pipeline, const char *name, struct bt_kernel *k,
                     struct bt_buffer *output)
{
    const struct bt_pass *pass = bt_find_pass(pipeline->passes, name), *stage = pass;
    while (stage->kind != BT_STAGE)
        stage--;
    if (!bt_read_state(k, pipeline->transfer_state))
        return false;
    if (!stage->when(k)) {
        bt_buffer_printf(k->log, "error: %s works on %s, and the file's state names none\n", name,
                         stage->name);
        return false;
    }

    verify(k, "before", name);
    if (!k->has_failed)
        run(pass, k);
    if (!k->has_failed)
        print(pipeline, pass, k, output);
    return !k->has_failed;
}
