/* Pipes and device-side enqueue, which OpenCL C 2.0 has and Baton lacks. */
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/LangOptions.h>

/* Makes every use of them an error, as it is in the other versions of the language. */
void bt_disable_absent_features(clang::LangOptions &language);

/* The one of them that an error comes of, in words for the log; or nullptr. */
const char *bt_absent_feature_behind(const clang::Diagnostic &error);
