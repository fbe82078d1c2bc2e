extern "C" {
#include "compiler/frontend/clang.h"
#include "abi/dependencies.h"
#include "compiler/frontend/sub_group_rows.h"
#include "compiler/frontend/text.h"
extern const char bt_base_header[], bt_extensions_header[];
}

#include "compiler/frontend/absent_features.h"
#include "compiler/frontend/clang_target.h"
#include "compiler/frontend/inline_definitions.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace
{

const char extensions_path[] = BT_CLANG_INCLUDE_DIRECTORY "/extensions.cl";

std::unique_ptr<MemoryBuffer> source_text(bt_span bytes, const Twine &name)
{
    bt_buffer text = {};
    bt_decode_source(bytes, &text);
    auto buffer = MemoryBuffer::getMemBufferCopy(StringRef(text.data, text.size), name);
    bt_buffer_free(&text);
    return buffer;
}

struct Found {
    ErrorOr<vfs::Status> status = std::errc::no_such_file_or_directory;
    std::unique_ptr<MemoryBuffer> text;
};

class FoundFile : public vfs::File
{
    const Found &found;

  public:
    explicit FoundFile(const Found &found) : found(found)
    {
    }

    ErrorOr<vfs::Status> status() override
    {
        return found.status;
    }

    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool, bool) override
    {
        return MemoryBuffer::getMemBuffer(found.text->getMemBufferRef());
    }

    std::error_code close() override
    {
        return {};
    }
};

/* The disk. Each path is looked at once, so that the dependencies name just what Clang saw. */
class RecordedDisk : public vfs::ProxyFileSystem
{
    bt_buffer *dependencies;
    StringMap<Found> paths;

    const Found &find(const std::string &path)
    {
        auto [entry, is_new] = paths.try_emplace(path);
        Found &found = entry->second;
        if (!is_new)
            return found;

        bt_buffer bytes = {};
        bt_path_kind kind = bt_depend_on(dependencies, path.c_str(), &bytes);
        if (kind == BT_PATH_UNREADABLE)
            found.status = errnoAsErrorCode();
        else if (kind != BT_PATH_ABSENT)
            found.status = ProxyFileSystem::status(path);

        found.text = source_text(bt_buffer_span(&bytes), path);
        if (found.status)
            found.status = vfs::Status::copyWithNewSize(*found.status, found.text->getBufferSize());
        bt_buffer_free(&bytes);
        return found;
    }

  public:
    explicit RecordedDisk(bt_buffer *dependencies)
        : ProxyFileSystem(vfs::getRealFileSystem()), dependencies(dependencies)
    {
    }

    ErrorOr<vfs::Status> status(const Twine &path) override
    {
        return find(path.str()).status;
    }

    bool exists(const Twine &path) override
    {
        return static_cast<bool>(status(path));
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
    {
        const Found &found = find(path.str());
        if (!found.status)
            return found.status.getError();
        return std::make_unique<FoundFile>(found);
    }
};

IntrusiveRefCntPtr<vfs::FileSystem> file_system(const bt_clang_job *job)
{
    auto all = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
        makeIntrusiveRefCnt<RecordedDisk>(job->dependencies));
    auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    all->pushOverlay(memory);

    memory->addFile(BT_CLANG_INCLUDE_DIRECTORY "/opencl-c-base.h", 0,
                    MemoryBuffer::getMemBuffer(bt_base_header));
    memory->addFile(extensions_path, 0, MemoryBuffer::getMemBuffer(bt_extensions_header));
    /* Of several files with one name, the first stays. */
    for (const bt_input &file : ArrayRef(job->files, job->file_count))
        memory->addFile(file.name, 0, source_text(file.bytes, file.name));
    return all;
}

/* What the errors say that another attempt should do differently. */
struct Hints {
    bool needs_extensions, clashes_with_fp16;
};

class Printer : public clang::TextDiagnosticPrinter
{
    raw_ostream &log;
    SmallPtrSet<const char *, 2> named;

  public:
    Hints hints = {};

    Printer(raw_ostream &log, clang::DiagnosticOptions &options)
        : TextDiagnosticPrinter(log, options), log(log)
    {
    }

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic &diagnostic) override
    {
        TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
        if (level < clang::DiagnosticsEngine::Error)
            return;
        hints.needs_extensions |= bt_needs_extensions_header(diagnostic);
        hints.clashes_with_fp16 |= bt_redefines_name_of_fp16(diagnostic);
        const char *feature = bt_absent_feature_behind(diagnostic);
        if (feature && named.insert(feature).second)
            log << "note: this device does not support " << feature << "\n";
    }
};

class Action : public clang::EmitLLVMOnlyAction
{
    bt_inline_definitions &inline_definitions;

  public:
    Action(LLVMContext &context, bt_inline_definitions &inline_definitions)
        : EmitLLVMOnlyAction(&context), inline_definitions(inline_definitions)
    {
    }

  protected:
    bool BeginInvocation(clang::CompilerInstance &compiler) override
    {
        compiler.setTarget(bt_spir_with_assembly(compiler.getTarget()));
        bt_disable_absent_features(compiler.getLangOpts());
        return true;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                          StringRef file) override
    {
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(inline_definitions.make_consumer());
        consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }
};

struct Outcome {
    std::unique_ptr<Module> module;
    std::string log;
    Hints hints;
};

Outcome compile(LLVMContext &context, const bt_clang_job *job, ArrayRef<const char *> arguments,
                IntrusiveRefCntPtr<vfs::FileSystem> files)
{
    Outcome outcome = {};
    raw_string_ostream log(outcome.log);
    clang::DiagnosticOptions options;
    Printer printer(log, options);
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, false);
    auto invocation = std::make_shared<clang::CompilerInvocation>();
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, diagnostics))
        return outcome;

    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(std::move(files));
    compiler.createDiagnostics(&printer, false);
    compiler.setVerboseOutputStream(log);

    bt_inline_definitions inline_definitions = {job->will_be_linked, {}};
    Action action(context, inline_definitions);
    outcome.module = compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
    if (outcome.module)
        inline_definitions.set_linkage(*outcome.module);
    outcome.hints = printer.hints;
    return outcome;
}

} // namespace

LLVMModuleRef bt_run_clang(LLVMContextRef context, const bt_clang_job *job)
{
    std::vector<const char *> arguments(job->arguments, job->arguments + job->argument_count);
    IntrusiveRefCntPtr<vfs::FileSystem> files = file_system(job);
    Outcome outcome = compile(*unwrap(context), job, arguments, files);
    if (outcome.hints.needs_extensions) {
        arguments.insert(arguments.end(), {"-include", extensions_path});
        outcome = compile(*unwrap(context), job, arguments, files);
    }
    /* Such a program was written for a device without the extension, so it gets one. */
    if (outcome.hints.clashes_with_fp16) {
        arguments.insert(arguments.end(), {"-cl-ext=-cl_khr_fp16", "-Ucl_khr_fp16"});
        Outcome without = compile(*unwrap(context), job, arguments, files);
        if (without.module)
            outcome = std::move(without);
    }
    if (outcome.module)
        bt_fit_sub_groups_to_rows(wrap(outcome.module.get()));
    bt_buffer_append(job->log, outcome.log.data(), outcome.log.size());
    return wrap(outcome.module.release());
}
