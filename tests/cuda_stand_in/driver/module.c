/* Linking and loading. A linked image is the text of its inputs. */
#include "driver/state.h"
#include "ptx/program.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* A process may exit with modules loaded. Tests look at their count instead. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAK_IS_COUNTED(block) __lsan_ignore_object(block)
#else
#define LEAK_IS_COUNTED(block) (void)(block)
#endif

struct bt_cu_link {
    char *text, *log;
    size_t size, log_size;
    void **log_size_option; /* which receives the size of what is written */
};

struct bt_cu_module {
    bt_cu_context context;
    struct program *program;
    struct bt_cu_function functions[];
};

bt_cu_result cuLinkCreate_v2(unsigned option_count, int *options, void **values, bt_cu_link *link)
{
    TRY(check_fallible());
    bt_cu_link made = *link = NEW(struct bt_cu_link);
    for (unsigned i = 0; i < option_count; i++) {
        if (options[i] == BT_CU_JIT_ERROR_LOG_BUFFER) {
            made->log = values[i];
        } else if (options[i] == BT_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
            made->log_size = (unsigned)(uintptr_t)values[i];
            made->log_size_option = &values[i];
        }
    }
    return 0;
}

bt_cu_result cuLinkAddData_v2(bt_cu_link link, int type, const void *data, size_t size,
                              BT_UNUSED const char *name, BT_UNUSED unsigned option_count,
                              BT_UNUSED int *options, BT_UNUSED void **values)
{
    TRY(check_fallible());
    REQUIRE(link, INVALID_HANDLE);
    REQUIRE(type == BT_CU_JIT_INPUT_PTX && data && size, INVALID_VALUE);
    size = strnlen(data, size);
    link->text = must(realloc(link->text, link->size + size + 2));
    memcpy(link->text + link->size, data, size);
    link->size += size;
    link->text[link->size++] = '\n';
    link->text[link->size] = 0;
    return 0;
}

/* Named by its hash, so that processes which save the same text write the same bytes. */
static void save(const char *text, size_t size)
{
    const char *folder = getenv("CUDA_STAND_IN_SAVE");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".ptx", folder, XXH3_64bits(text, size));
    FILE *file = must(fopen(path, "w"));
    fwrite(text, 1, size, file);
    fclose(file);
}

static atomic_bool is_compiler_gone;

static void destroy_compiler(void)
{
    is_compiler_gone = true;
    usleep(50000);
}

/* As the real one does: it adds an exit handler in its first compilation, and crashes after that.
 */
static void use_compiler(void)
{
    static atomic_bool has_started;
    if (cuda_stand_in_controls.has_slow_compiler && !atomic_exchange(&has_started, true)) {
        atexit(destroy_compiler);
        usleep(40000);
    }
    if (is_compiler_gone)
        abort();
}

bt_cu_result cuLinkComplete(bt_cu_link link, void **image, size_t *size)
{
    TRY(check_fallible());
    REQUIRE(link && link->text, INVALID_HANDLE);
    use_compiler();
    save(link->text, link->size);
    char error[ERROR_SIZE] = "";
    struct program *program = program_parse(link->text, error);
    if (link->log && link->log_size) {
        snprintf(link->log, link->log_size, "%s", error);
        *link->log_size_option = (void *)strlen(link->log);
    }
    REQUIRE(program, INVALID_PTX);
    program_free(program);
    *image = link->text;
    if (size)
        *size = link->size + 1;
    return 0;
}

bt_cu_result cuLinkDestroy(bt_cu_link link)
{
    TRY(check_driver());
    REQUIRE(link, INVALID_HANDLE);
    free(link->text);
    free(link);
    return 0;
}

bt_cu_result cuModuleLoadData(bt_cu_module *module, const void *image)
{
    TRY(check_fallible());
    REQUIRE(image, INVALID_VALUE);
    TRY(wait_until_idle(true));
    char error[ERROR_SIZE];
    struct program *program = program_parse(image, error);
    REQUIRE(program, INVALID_PTX);

    bt_cu_module made =
        must(calloc(1, sizeof *made + program->function_count * sizeof *made->functions));
    made->context = current;
    made->program = program;
    for (unsigned i = 0; i < program->function_count; i++) {
        made->functions[i].context = current;
        made->functions[i].code = program->functions[i];
        made->functions[i].max_dynamic_shared = DEFAULT_SHARED - program->functions[i]->shared_size;
    }
    LEAK_IS_COUNTED(made);
    cuda_stand_in_controls.modules++;
    *module = made;
    return 0;
}

bt_cu_result cuModuleUnload(bt_cu_module module)
{
    TRY(check_context());
    REQUIRE(module && module->context == current, INVALID_HANDLE);
    TRY(wait_until_idle(false));
    program_free(module->program);
    free(module);
    cuda_stand_in_controls.modules--;
    return 0;
}

bt_cu_result cuModuleGetFunction(bt_cu_function *function, bt_cu_module module, const char *name)
{
    TRY(check_context());
    REQUIRE(module && module->context == current, INVALID_HANDLE);
    for (unsigned i = 0; i < module->program->function_count; i++) {
        const struct function *code = module->functions[i].code;
        if (code->is_kernel && code->code && strcmp(code->name, name) == 0) {
            *function = &module->functions[i];
            return 0;
        }
    }
    return (bt_cu_result)NOT_FOUND;
}

bt_cu_result cuFuncGetAttribute(int *value, int attribute, bt_cu_function function)
{
    enum { MAX_THREADS_PER_BLOCK, SHARED_SIZE_BYTES };
    TRY(check_context());
    REQUIRE(function, INVALID_HANDLE);
    switch (attribute) {
    case MAX_THREADS_PER_BLOCK: *value = function->code->max_threads; break;
    case SHARED_SIZE_BYTES: *value = function->code->shared_size; break;
    case BT_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = function->code->stack_size; break;
    case BT_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *value = function->max_dynamic_shared;
        break;
    default: return (bt_cu_result)INVALID_VALUE;
    }
    return 0;
}

bt_cu_result cuFuncSetAttribute(bt_cu_function function, int attribute, int value)
{
    TRY(check_context());
    REQUIRE(function, INVALID_HANDLE);
    REQUIRE(attribute == BT_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                value + function->code->shared_size <= MAX_SHARED,
            INVALID_VALUE);
    function->max_dynamic_shared = value;
    return 0;
}
