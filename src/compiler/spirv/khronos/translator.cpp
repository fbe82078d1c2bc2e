#include "compiler/spirv/khronos/plugin.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <vector>

/* The translator's package has no headers. This is the binary interface of the one build that
 * cmake/fetch.py names. */

#pragma GCC visibility push(default)

namespace SPIRV
{

struct TranslatorOpts {
    enum class Builtins : uint32_t { opencl_1_2, opencl_2_0 };

    uint32_t last_version = 0x10600;
    std::map<uint32_t, std::optional<bool>> extensions;
    bool promotes_variables = false, names_arguments = true;
    std::unordered_map<uint32_t, uint64_t> constants;
    uint32_t instruction_set = 0;
    Builtins builtins = Builtins::opencl_2_0;

    /* For writing SPIR-V, and for function variants. */
    std::array<uint32_t, 35> unused_numbers{};
    std::array<std::vector<uint32_t>, 2> unused_lists;
    std::string unused_path;
    std::array<uint32_t, 3> unused_flags{};

    void enableAllExtensions();
};

} // namespace SPIRV

namespace llvm
{

class LLVMContext;
class Module;

struct SpecConstInfoTy {
    uint32_t id, size;
    std::string type;
};

bool readSpirv(LLVMContext &, const SPIRV::TranslatorOpts &, std::istream &, Module *&,
               std::string &error);
bool getSpecConstInfo(std::istream &, std::vector<SpecConstInfoTy> &);
[[noreturn]] void report_fatal_error(const char *reason, bool dumps_core);

} // namespace llvm

#pragma GCC visibility pop

namespace
{

/* The translator answers most errors by printing to std::cerr and calling exit(), and some by
 * crashing. While a guard exists, either is a fatal error of LLVM, which sends the log so far. */
class Guard
{
    static constexpr std::array<int, 5> signals = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGTRAP};
    static inline Guard *current;

    std::ostringstream printed;
    std::streambuf *original = std::cerr.rdbuf(printed.rdbuf());
    std::array<struct sigaction, signals.size()> handlers{};

    static void report_exit()
    {
        if (current)
            llvm::report_fatal_error(("translating SPIR-V: " + current->printed.str()).c_str(),
                                     false);
    }

    static void report_crash(int /*signal*/)
    {
        llvm::report_fatal_error("the SPIR-V module is one that the translator cannot read", false);
    }

  public:
    Guard()
    {
        [[maybe_unused]] static int once = std::atexit(report_exit);
        struct sigaction action = {};
        action.sa_handler = report_crash;
        action.sa_flags = SA_RESETHAND;
        for (size_t i = 0; i < signals.size(); i++)
            sigaction(signals[i], &action, &handlers[i]);
        current = this;
    }

    ~Guard()
    {
        current = nullptr;
        for (size_t i = 0; i < signals.size(); i++)
            sigaction(signals[i], &handlers[i], nullptr);
        std::cerr.rdbuf(original);
    }
};

} // namespace

LLVMModuleRef bt_translate_spirv(LLVMContextRef context, bt_span module, bt_span constants,
                                 bt_buffer *log)
{
    SPIRV::TranslatorOpts options;
    options.enableAllExtensions();
    bt_spec_constant constant;
    for (size_t at = 0; at + sizeof constant <= constants.size; at += sizeof constant) {
        std::memcpy(&constant, constants.data + at, sizeof constant);
        options.constants[constant.id] = constant.value;
    }

    Guard guard;
    std::istringstream stream(std::string(module.data, module.size));
    llvm::Module *result = nullptr;
    std::string error;
    if (readSpirv(*reinterpret_cast<llvm::LLVMContext *>(context), options, stream, result, error))
        return reinterpret_cast<LLVMModuleRef>(result);
    bt_buffer_printf(log, "error: translating SPIR-V: %s\n", error.c_str());
    return nullptr;
}

bool bt_find_spec_constants(bt_span module, bt_buffer *constants)
{
    Guard guard;
    std::istringstream stream(std::string(module.data, module.size));
    std::vector<llvm::SpecConstInfoTy> found;
    bool is_read = getSpecConstInfo(stream, found);
    for (const llvm::SpecConstInfoTy &info : found) {
        bt_spec_constant constant = {info.id, info.size, 0};
        bt_buffer_append(constants, &constant, sizeof constant);
    }
    return is_read;
}
