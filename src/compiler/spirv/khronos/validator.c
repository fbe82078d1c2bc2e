#include "compiler/spirv/khronos/plugin.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

enum {
    OP_EXTENSION = 10,
    OP_EXT_INST_IMPORT = 11,
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17
};
enum { PHYSICAL_64 = 2, OPENCL_MEMORY = 2, INITIALIZER = 33, FINALIZER = 34 };

struct check {
    spv_context context;
    const uint32_t *words;
    size_t word_count;
    struct bt_buffer *log;
    bool is_supported;
};

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    while (count && strcmp(name, list[count - 1]) != 0)
        count--;
    return count > 0;
}

static bool has_capability(uint32_t capability)
{
    for (size_t i = 0; i < bt_spirv_capability_count; i++)
        if (bt_spirv_capabilities[i] == capability)
            return true;
    return false;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A semicolon parts the names of CL_PROGRAM_KERNEL_NAMES, and the prefixes are the compiler's. */
static bool can_name_kernel(const char *name)
{
    return *name && !strchr(name, ';') && !starts_with(name, "llvm.") && !starts_with(name, "bt.");
}

static bool is_supported(const spv_parsed_instruction_t *inst)
{
    const char *name = (const char *)&inst->words[inst->result_id ? 2 : 1];
    switch (inst->opcode) {
    case OP_CAPABILITY: return has_capability(inst->words[1]);
    case OP_EXTENSION: return is_listed(name, bt_spirv_extensions, bt_spirv_extension_count);
    case OP_EXT_INST_IMPORT:
        return starts_with(name, "NonSemantic.") ||
               is_listed(name, bt_spirv_instruction_sets, bt_spirv_instruction_set_count);
    case OP_MEMORY_MODEL: return inst->words[1] == PHYSICAL_64 && inst->words[2] == OPENCL_MEMORY;
    case OP_ENTRY_POINT: return can_name_kernel((const char *)&inst->words[3]);
    case OP_EXECUTION_MODE: return inst->words[2] != INITIALIZER && inst->words[2] != FINALIZER;
    default: return true;
    }
}

/* The disassembler knows the names: it is given a module of this instruction alone. */
static void refuse(struct check *check, const spv_parsed_instruction_t *inst)
{
    struct bt_buffer alone = {0};
    bt_buffer_append(&alone, check->words, BT_SPIRV_HEADER_WORDS * sizeof(uint32_t));
    bt_buffer_append(&alone, inst->words, inst->num_words * sizeof(uint32_t));
    spv_text text = NULL;
    spvBinaryToText(check->context, (const uint32_t *)alone.data, alone.size / sizeof(uint32_t),
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
    bt_buffer_printf(check->log, "error: the SPIR-V module needs what Baton does not support: %s",
                     text ? text->str : "\n");
    if (inst->opcode == OP_MEMORY_MODEL)
        bt_buffer_printf(check->log, "note: kernels need Physical64 OpenCL, the target spirv64\n");
    spvTextDestroy(text);
    bt_buffer_free(&alone);
    check->is_supported = false;
}

static spv_result_t check_instruction(void *check, const spv_parsed_instruction_t *inst)
{
    if (!is_supported(inst))
        refuse(check, inst);
    return SPV_SUCCESS;
}

static bool check_version(const struct check *check)
{
    unsigned major = check->words[1] >> 16, minor = check->words[1] >> 8 & 0xff;
    if (major == 1 && minor <= BT_SPIRV_LAST_MINOR)
        return true;
    bt_buffer_printf(check->log, "error: the module is of SPIR-V %u.%u; Baton takes 1.0 to 1.%d\n",
                     major, minor, BT_SPIRV_LAST_MINOR);
    return false;
}

/* Compilers that stand on LLVM break many of the specification's lesser rules, in modules that
 * other runtimes take and whose meaning is plain. LLVM's verifier has the last word on those. */
static bool is_excusable(const struct check *check, spv_result_t result, const char *fault)
{
    enum { TRANSLATOR = 6, LINKER = 17, LLVM_TARGET = 43 };
    static const char *const signs_of_damage[] = {
        "not been defined", "defined more than once", "ID bound", "Missing ", "is not a type",
    };

    unsigned generator = check->words[2] >> 16;
    if (generator != TRANSLATOR && generator != LINKER && generator != LLVM_TARGET)
        return false;
    /* What the translator writes for a private function, for a sampler without a filter, and as
     * debugging information. */
    if (result == SPV_ERROR_INVALID_BINARY)
        return strstr(fault, "linkage type operand: 2147483646") ||
               strstr(fault, "filter mode operand: 4294967295") || strstr(fault, "OpExtInst ");
    for (size_t i = 0; i < BT_COUNT(signs_of_damage); i++)
        if (strstr(fault, signs_of_damage[i]))
            return false;
    return true;
}

bool bt_validate_spirv(struct bt_span module, struct bt_buffer *log)
{
    struct check check = {.words = (const uint32_t *)module.data,
                          .word_count = module.size / sizeof(uint32_t),
                          .log = log,
                          .is_supported = true};
    if (!check_version(&check))
        return false;

    /* The validator's environments for OpenCL end at 2.2, and know none of the extensions. */
    check.context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic fault = NULL;
    spv_result_t result = spvBinaryParse(check.context, &check, check.words, check.word_count, NULL,
                                         check_instruction, &fault);
    bool is_usable = check.is_supported;
    if (is_usable && result == SPV_SUCCESS)
        result = spvValidateBinary(check.context, check.words, check.word_count, &fault);
    if (result != SPV_SUCCESS) {
        const char *reason = fault ? fault->error : "the validator gives no reason";
        is_usable = is_usable && is_excusable(&check, result, reason);
        bt_buffer_printf(log, "%s: the SPIR-V module is not valid: %.1000s\n",
                         is_usable ? "warning" : "error", reason);
    }
    spvDiagnosticDestroy(fault);
    spvContextDestroy(check.context);
    return is_usable;
}
