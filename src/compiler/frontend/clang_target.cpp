#include "compiler/frontend/clang_target.h"

#include <clang/Basic/Builtins.h>
#include <cstring>

using namespace clang;

namespace
{

/* The size of a constraint that names its register, such as {v0}; or 0. */
size_t braced_size(const char *constraint)
{
    const char *end = *constraint == '{' ? std::strchr(constraint, '}') : nullptr;
    return end ? end + 1 - constraint : 0;
}

/* Clang keeps the classes of its targets to itself. So this copies spir64's data, and forwards what
 * its class overrides. */
class SpirWithAssembly : public TargetInfo
{
    IntrusiveRefCntPtr<TargetInfo> spir;
    std::unique_ptr<TargetInfo> x86;

  public:
    explicit SpirWithAssembly(TargetInfo &original)
        : TargetInfo(original), spir(&original),
          x86(targets::AllocateTarget(llvm::Triple("x86_64-unknown-linux-gnu"), TargetOptions()))
    {
        NoAsmVariants = false;
    }

    /* ---- As spir64 ---- */

    void getTargetDefines(const LangOptions &language, MacroBuilder &macros) const override
    {
        spir->getTargetDefines(language, macros);
    }

    SmallVector<Builtin::InfosShard> getTargetBuiltins() const override
    {
        return spir->getTargetBuiltins();
    }

    BuiltinVaListKind getBuiltinVaListKind() const override
    {
        return spir->getBuiltinVaListKind();
    }

    CallingConv getDefaultCallingConv() const override
    {
        return spir->getDefaultCallingConv();
    }

    CallingConvCheckResult checkCallingConvention(CallingConv convention) const override
    {
        return spir->checkCallingConvention(convention);
    }

    std::optional<unsigned> getDWARFAddressSpace(unsigned space) const override
    {
        return spir->getDWARFAddressSpace(space);
    }

    bool hasFeature(StringRef feature) const override
    {
        return spir->hasFeature(feature);
    }

    bool hasBitIntType() const override
    {
        return spir->hasBitIntType();
    }

    bool hasInt128Type() const override
    {
        return spir->hasInt128Type();
    }

    bool useFP16ConversionIntrinsics() const override
    {
        return spir->useFP16ConversionIntrinsics();
    }

    bool checkArithmeticFenceSupported() const override
    {
        return spir->checkArithmeticFenceSupported();
    }

    /* ---- Assembly ---- */

    /* What x86 has for constants alone, such as "s", may be another's class of registers. */
    bool validateAsmConstraint(const char *&name, ConstraintInfo &info) const override
    {
        const char *last = name;
        ConstraintInfo for_x86 = info;
        if (size_t size = braced_size(name))
            name += size - 1;
        else if (x86->validateAsmConstraint(last, for_x86))
            name = last;

        if (for_x86.allowsRegister())
            info = for_x86;
        info.setAllowsRegister();
        return true;
    }

    std::string convertConstraint(const char *&constraint) const override
    {
        size_t size = braced_size(constraint);
        if (size == 0)
            return x86->convertConstraint(constraint);
        std::string whole(constraint, size);
        constraint += size - 1;
        return whole;
    }

    bool isValidGCCRegisterName(StringRef name) const override
    {
        return !name.empty();
    }

    std::string_view getClobbers() const override
    {
        return x86->getClobbers();
    }

    ArrayRef<const char *> getGCCRegNames() const override
    {
        return {};
    }

    ArrayRef<GCCRegAlias> getGCCRegAliases() const override
    {
        return {};
    }
};

} // namespace

TargetInfo *bt_spir_with_assembly(TargetInfo &spir)
{
    return new SpirWithAssembly(spir);
}
