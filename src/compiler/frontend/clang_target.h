/* The target that Clang compiles for. */
#pragma once

#include <clang/Basic/TargetInfo.h>

/* As `spir`, which knows no registers, but with the inline assembly of x86-64. It also admits any
 * other processor's constraints and registers: only the back end sees what a kernel can reach. */
clang::TargetInfo *bt_spir_with_assembly(clang::TargetInfo &spir);
