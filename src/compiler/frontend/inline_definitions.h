/* Functions that are declared inline. To C99, such a definition only stands in for an external one
 * elsewhere, which few programs have, and two that are `extern inline` clash. Here a source calls
 * its own definition, and offers it to any other that has none. */
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

struct bt_inline_definitions {
    bool will_be_linked; /* if not, only kernels are of use to anyone else */
    std::vector<std::string> symbols;

    /* Must see each declaration before Clang's code generator does. */
    std::unique_ptr<clang::ASTConsumer> make_consumer();

    void set_linkage(llvm::Module &module) const;
};
