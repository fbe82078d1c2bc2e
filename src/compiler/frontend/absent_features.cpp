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
