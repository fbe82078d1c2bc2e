#include "compiler/analysis/call_order.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Module.h>

using namespace llvm;

void bt_visit_callees_first(LLVMValueRef root, void (*visit)(LLVMValueRef, bool, void *),
                            void *state)
{
    auto *start = unwrap<Function>(root);
    CallGraph graph(*start->getParent());
    for (auto component = scc_begin(graph[start]); !component.isAtEnd(); ++component)
        for (CallGraphNode *node : *component)
            if (Function *function = node->getFunction(); function && !function->isDeclaration())
                visit(wrap(function), component.hasCycle(), state);
}
