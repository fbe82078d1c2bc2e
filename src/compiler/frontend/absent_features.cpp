#include "compiler/frontend/absent_features.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>

using namespace clang;

void bt_disable_absent_features(LangOptions &language)
{
    language.OpenCLPipes = false;
    language.Blocks = false;
}

static StringRef word_at(const SourceManager &sources, SourceLocation place)
{
    auto [file, offset] = sources.getDecomposedSpellingLoc(place);
    return sources.getBufferData(file).substr(offset).take_while(
        [](char c) { return isAsciiIdentifierContinue(c); });
}

const char *bt_absent_feature_behind(const Diagnostic &error)
{
    static const char pipes[] = "pipes", enqueue[] = "device-side enqueue or blocks";
    static const llvm::Regex of_pipes(
        "^(pipe|reserve_id_t|is_valid_reserve_id|CLK_NULL_RESERVE_ID|get_pipe_(num|max)_packets|"
        "((work|sub)_group_)?(reserve_|commit_)?(read|write)_pipe)$");
    static const llvm::Regex of_enqueue(
        "^(queue_t|clk_event_t|ndrange_(t|[123]D)|enqueue_(kernel|marker)|get_default_queue|"
        "get_kernel_.*(_size|_multiple|_for_ndrange)|(retain|release|is_valid|create_user)_event|"
        "set_user_event_status|capture_event_profiling_info)$");

    if (error.getID() == diag::err_blocks_disable)
        return enqueue;
    if (!error.hasSourceManager() || error.getLocation().isInvalid())
        return nullptr;

    StringRef word = word_at(error.getSourceManager(), error.getLocation());
    if (of_pipes.match(word))
        return pipes;
    return of_enqueue.match(word) ? enqueue : nullptr;
}

/* Declaring the name of a macro makes nonsense, which is the parser's error. */
static bool may_be_redefinition(unsigned id)
{
    return id < diag::DIAG_START_SEMA || id == diag::err_redefinition_different_typedef ||
           id == diag::err_redefinition_different_kind || id == diag::err_conflicting_types;
}

bool bt_redefines_name_of_fp16(const Diagnostic &error)
{
    static const llvm::Regex names("^(half[0-9]+|as_half[0-9]*|atomic_half|M_[0-9A-Z_]+_H|"
                                   "HALF_(M(IN|AX)(_10)?(_EXP)?|(MANT_)?DIG|RADIX|EPSILON))$");
    if (!may_be_redefinition(error.getID()) || !error.hasSourceManager())
        return false;

    const SourceManager &sources = error.getSourceManager();
    SourceLocation place = error.getLocation();
    for (; place.isValid(); place = sources.getImmediateExpansionRange(place).getBegin()) {
        if (names.match(word_at(sources, place)))
            return true;
        if (!place.isMacroID())
            break;
    }
    return false;
}

bool bt_needs_extensions_header(const Diagnostic &error)
{
    static const llvm::Regex names(
        "^(intel_sub_group_|clock_read_|work_group_(reduce|scan_(in|ex)clusive)_)");
    bool is_undeclared = error.getID() == diag::err_undeclared_var_use ||
                         error.getID() == diag::err_undeclared_var_use_suggest;
    return is_undeclared && names.match(word_at(error.getSourceManager(), error.getLocation()));
}
