#include "compiler/spirv/spirv.h"

#include "compiler/spirv/adapt.h"
#include "compiler/spirv/khronos/plugin.h"

#include <dlfcn.h>

static void *plugin;

#define CALL(function, ...) ((__typeof__(function) *)dlsym(plugin, #function))(__VA_ARGS__)

static bool load_plugin(struct bt_buffer *log)
{
    plugin = plugin ? plugin : dlopen("libbaton-spirv.so", RTLD_LAZY);
    if (!plugin)
        bt_buffer_printf(log, "error: cannot load the SPIR-V translator: %s\n", dlerror());
    return plugin != NULL;
}

/* Copies a module that is valid to aligned memory, in the host's byte order. */
static bool read_words(struct bt_span module, struct bt_buffer *copy, struct bt_buffer *log)
{
    if (!bt_looks_like_spirv(module) || module.size % sizeof(uint32_t) ||
        module.size < BT_SPIRV_HEADER_WORDS * sizeof(uint32_t)) {
        bt_buffer_printf(log, "error: the SPIR-V module is cut short\n");
        return false;
    }
    bt_buffer_append(copy, module.data, module.size);
    uint32_t *words = (uint32_t *)copy->data;
    for (size_t i = 0; module.data[0] == 0x07 && i < copy->size / sizeof *words; i++)
        words[i] = __builtin_bswap32(words[i]);
    return !copy->failed && load_plugin(log) && CALL(bt_validate_spirv, bt_buffer_span(copy), log);
}

LLVMModuleRef bt_compile_spirv(LLVMContextRef context, const struct bt_request *request,
                               const struct bt_options *options, struct bt_buffer *log)
{
    struct bt_buffer words = {0};
    LLVMModuleRef module = NULL;
    if (read_words(request->inputs[0].bytes, &words, log))
        module = CALL(bt_translate_spirv, context, bt_buffer_span(&words), request->constants, log);
    bt_buffer_free(&words);
    return module && bt_adapt_translation(module, options, log) ? module : NULL;
}

bool bt_list_spec_constants(struct bt_span module, struct bt_buffer *constants,
                            struct bt_buffer *log)
{
    struct bt_buffer words = {0};
    bool is_listed = read_words(module, &words, log) &&
                     CALL(bt_find_spec_constants, bt_buffer_span(&words), constants);
    bt_buffer_free(&words);
    return is_listed;
}
