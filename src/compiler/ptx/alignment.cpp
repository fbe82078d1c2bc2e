#include "compiler/ptx/alignment.h"

#include "compiler/ir/analyses.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{
enum : unsigned {
    MULTIPLE = 4,
    WIDEST_ACCESS = 16, /* bytes */
    MAX_SIZE = 4000,    /* instructions, which the driver has to compile twice */
};

/* Loads of integers from the kernel's parameter: they are the same for all threads. */
using Numbers = SmallSetVector<LoadInst *, 4>;

/* The accesses whose addresses are a constant away from `base`. */
struct Neighbours {
    const SCEV *base;
    int64_t element, step; /* bytes; the second in a round of the loop around them, or 0 */
    SmallSet<int64_t, 8> offsets;
};
} // namespace

static bool is_global_access(const Instruction &inst)
{
    return isa<LoadInst, StoreInst>(inst) && !inst.isVolatile() && !inst.isAtomic() &&
           getLoadStoreAddressSpace(&inst) == NVPTXAS::ADDRESS_SPACE_GLOBAL;
}

static int64_t known_alignment(ScalarEvolution &evolution, const SCEV *address)
{
    return int64_t{1} << std::min(evolution.getMinTrailingZeros(address), Log2_32(WIDEST_ACCESS));
}

void bt_deduce_alignment(LLVMValueRef function)
{
    Function &code = *unwrap<Function>(function);
    Analyses analyses(code);
    for (Instruction &inst : instructions(code)) {
        if (!is_global_access(inst))
            continue;
        const SCEV *address = analyses.evolution.getSCEV(getLoadStorePointerOperand(&inst));
        Align known(known_alignment(analyses.evolution, address));
        setLoadStoreAlignment(&inst, std::max(known, getLoadStoreAlignment(&inst)));
    }
}

/* ---- Which numbers matter ---- */

/* Adds an access to its neighbours. In an inner loop, those of later rounds count too. */
static void add_access(Analyses &analyses, Instruction &inst, std::vector<Neighbours> &all)
{
    ScalarEvolution &evolution = analyses.evolution;
    const DataLayout &layout = inst.getDataLayout();
    Type *type = getLoadStoreType(&inst);
    int64_t element = layout.getTypeStoreSize(type->getScalarType()), step = 0, offset = 0;
    const SCEV *address = evolution.getSCEV(getLoadStorePointerOperand(&inst));
    const auto *walk = dyn_cast<SCEVAddRecExpr>(address);
    if (walk && walk->getLoop()->isInnermost() && walk->getLoop()->contains(&inst)) {
        const auto *stride = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
        if (stride && stride->getAPInt().ult(WIDEST_ACCESS)) {
            step = stride->getAPInt().getSExtValue();
            address = walk->getStart();
        }
    }

    auto found = find_if(all, [&](const Neighbours &others) {
        std::optional<APInt> distance = evolution.computeConstantDifference(address, others.base);
        offset = distance ? distance->getSExtValue() : 0;
        return distance && others.element == element && others.step == step &&
               std::abs(offset) < 1 << 20;
    });
    offset = found == all.end() ? 0 : offset;
    Neighbours &neighbours =
        found == all.end() ? all.emplace_back(Neighbours{address, element, step, {}}) : *found;
    for (int64_t round = 0; round < MULTIPLE; round++)
        for (uint64_t part = 0; part < layout.getTypeStoreSize(type); part += element)
            neighbours.offsets.insert(offset + round * step + static_cast<int64_t>(part));
}

static bool is_number(const LoadInst &load)
{
    APInt offset(load.getDataLayout().getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
    return load.getType()->isIntegerTy() &&
           isa<Argument>(load.getPointerOperand()->stripAndAccumulateConstantOffsets(
               load.getDataLayout(), offset, true));
}

static Numbers numbers_in(const SCEV *address)
{
    Numbers numbers;
    SCEVExprContains(address, [&](const SCEV *part) {
        const auto *unknown = dyn_cast<SCEVUnknown>(part);
        auto *load = unknown ? dyn_cast<LoadInst>(unknown->getValue()) : nullptr;
        if (load && is_number(*load))
            numbers.insert(load);
        return false;
    });
    return numbers;
}

/* Whether some of the neighbours would become one access, were the numbers multiples. */
static bool would_merge(ScalarEvolution &evolution, const Neighbours &neighbours,
                        const Numbers &multiples)
{
    ValueToSCEVMapTy scaled;
    for (LoadInst *number : multiples)
        scaled[number] = evolution.getMulExpr(evolution.getConstant(number->getType(), MULTIPLE),
                                              evolution.getUnknown(number));
    const SCEV *base = SCEVParameterRewriter::rewrite(neighbours.base, evolution, scaled);
    int64_t width = std::min<int64_t>(MULTIPLE * neighbours.element, WIDEST_ACCESS);
    Type *index = evolution.getEffectiveSCEVType(base->getType());
    return any_of(neighbours.offsets, [&](int64_t first) {
        for (int64_t next = neighbours.element; next < width; next += neighbours.element)
            if (!neighbours.offsets.contains(first + next))
                return false;
        const SCEV *start = evolution.getAddExpr(base, evolution.getConstant(index, first, true));
        return known_alignment(evolution, start) >= width;
    });
}

static Numbers find_numbers(Function &code)
{
    Analyses analyses(code);
    Numbers wanted;
    for (BasicBlock &block : code) {
        std::vector<Neighbours> loads, stores;
        for (Instruction &inst : block)
            if (is_global_access(inst))
                add_access(analyses, inst, isa<LoadInst>(inst) ? loads : stores);

        for (const Neighbours &neighbours : concat<Neighbours>(loads, stores)) {
            const Numbers all = numbers_in(neighbours.base);
            if (neighbours.element >= WIDEST_ACCESS ||
                !would_merge(analyses.evolution, neighbours, all))
                continue;
            Numbers needed = all;
            for (LoadInst *number : all) {
                needed.remove(number);
                if (!would_merge(analyses.evolution, neighbours, needed))
                    needed.insert(number);
            }
            wanted.set_union(needed);
        }
    }
    return wanted;
}

/* ---- The copy ---- */

static void hoist(Value *value, Instruction *place)
{
    auto *inst = dyn_cast<Instruction>(value);
    if (!inst || inst->getParent() == place->getParent())
        return;
    hoist(inst->getOperand(0), place);
    inst->moveBefore(place->getIterator());
}

/* If LLVM saw what the test is about, it would drop the masks that tell the back end. */
static Value *hide(IRBuilder<> &b, Value *word)
{
    auto *type = FunctionType::get(word->getType(), word->getType(), false);
    return b.CreateCall(InlineAsm::get(type, "mov.b32 $0, $1;", "=r,r", false), word);
}

bool bt_version_for_alignment(LLVMValueRef start)
{
    Instruction *last_shared = unwrap<Instruction>(start);
    Function &code = *last_shared->getFunction();
    if (code.getInstructionCount() > MAX_SIZE || !last_shared->getParent()->isEntryBlock())
        return false;
    const Numbers numbers = find_numbers(code);
    if (numbers.empty())
        return false;

    BasicBlock *head = last_shared->getParent();
    BasicBlock *plain = head->splitBasicBlock(last_shared->getNextNode());
    Instruction *jump = head->getTerminator();
    IRBuilder<> b(jump);
    ValueToValueMapTy copies;
    Value *bits = b.getInt32(0);
    for (LoadInst *number : numbers) {
        hoist(number, jump);
        bits = b.CreateOr(bits, b.CreateZExtOrTrunc(number, b.getInt32Ty()));
        copies[number] =
            b.CreateAnd(number, ConstantInt::getSigned(number->getType(), -int64_t{MULTIPLE}));
    }

    SmallVector<BasicBlock *> originals(make_pointer_range(drop_begin(code))), blocks;
    for (BasicBlock *block : originals)
        copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".aligned", &code));
    remapInstructionsInBlocks(blocks, copies);
    b.CreateCondBr(b.CreateIsNull(b.CreateAnd(hide(b, bits), MULTIPLE - 1)),
                   cast<BasicBlock>(copies[plain]), plain);
    jump->eraseFromParent();
    return true;
}
