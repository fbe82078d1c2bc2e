/* Any text is parsed or refused with a reason, and any text survives quoting as one word. */
#include "fuzz.h"

#include "util/options.h"

static void parse(const char *text, enum bt_option_stage stage)
{
    struct bt_options options;
    struct bt_buffer log = {0};
    require(bt_parse_options(text, stage, &options, &log) == (log.size == 0));
    bt_options_free(&options);
    bt_buffer_free(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    parse(text, BT_STAGE_COMPILE);
    parse(text, BT_STAGE_LINK);

    struct bt_options options;
    struct bt_buffer word = {0}, quoted = {0}, log = {0};
    bt_buffer_printf(&word, "-DA=%s", text);
    bt_quote_option(&quoted, word.data);
    require(bt_parse_options(quoted.data, BT_STAGE_COMPILE, &options, &log));
    require(is_same(&options.preprocessor, word.data, word.size + 1));

    bt_options_free(&options);
    bt_buffer_free(&word);
    bt_buffer_free(&quoted);
    free(text);
    return 0;
}
