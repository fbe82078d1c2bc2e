/* Errors that come of the features which a program has been given, or has not. */
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/LangOptions.h>

/* Pipes and device-side enqueue, which OpenCL C 2.0 has and Baton lacks. Makes every use of them an
 * error, as it is in the other versions of the language. */
void bt_disable_absent_features(clang::LangOptions &language);

/* The one of them that an error comes of, in words for the log; or nullptr. */
const char *bt_absent_feature_behind(const clang::Diagnostic &error);

/* Whether an error is that the program gives its own meaning to a name that comes with cl_khr_fp16,
 * such as half4 or HALF_MAX. */
bool bt_redefines_name_of_fp16(const clang::Diagnostic &error);

/* Whether an error is that the program calls a function of extensions.cl, which it lacks. */
bool bt_needs_extensions_header(const clang::Diagnostic &error);
