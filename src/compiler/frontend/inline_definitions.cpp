#include "compiler/frontend/inline_definitions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Mangle.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace clang;

namespace
{

/* Turns the definitions into ordinary ones, so that Clang emits them. */
class Collector : public ASTConsumer
{
    bt_inline_definitions &found;

    void collect(FunctionDecl &function)
    {
        bool is_kernel = function.hasAttr<DeviceKernelAttr>();
        if (!is_kernel && !found.will_be_linked)
            return;

        for (FunctionDecl *declaration : function.redecls())
            declaration->setImplicitlyInline(false);
        found.symbols.push_back(ASTNameGenerator(function.getASTContext()).getName(&function));
        if (is_kernel)
            found.symbols.push_back("__clang_ocl_kern_imp_" + found.symbols.back());
    }

  public:
    explicit Collector(bt_inline_definitions &found) : found(found)
    {
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group) {
            auto *function = dyn_cast<FunctionDecl>(declaration);
            if (function && !function->isInvalidDecl() && function->isInlined() &&
                function->doesThisDeclarationHaveABody() && function->isExternallyVisible())
                collect(*function);
        }
        return true;
    }
};

} // namespace

std::unique_ptr<ASTConsumer> bt_inline_definitions::make_consumer()
{
    return std::make_unique<Collector>(*this);
}

void bt_inline_definitions::set_linkage(llvm::Module &module) const
{
    for (const std::string &symbol : symbols) {
        llvm::Function *function = module.getFunction(symbol);
        if (!will_be_linked || !function || function->isDeclaration())
            continue;
        if (!function->use_empty()) {
            llvm::ValueToValueMapTy values;
            llvm::Function *own = llvm::CloneFunction(function, values);
            own->setLinkage(llvm::GlobalValue::InternalLinkage);
            function->replaceAllUsesWith(own);
        }
        function->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    }

    for (llvm::Function &function : module)
        if (function.hasAvailableExternallyLinkage())
            function.setLinkage(llvm::GlobalValue::InternalLinkage);
}
