/* Checks the coordinates of an image wherever it is undefined what lies beyond its edge: for a
 * write, for a read without a sampler, and for one with CLK_ADDRESS_NONE.
 *
 *   before:  write_imagef(%image, %at, ...)
 *   after:   check(%at.x < %image.width && %at.y < %image.height, ...)
 *            write_imagef(%image, %at, ...)
 */
#pragma once

#include "compiler/check/provenance.h"

/* Builds the test before a call, if that reads or writes an image. Requires: no built-ins linked.
 */
void bt_mark_texel_access(struct bt_kernel *k, LLVMValueRef call);

/* Makes checks of those tests, once the work-item and the image's name are known. */
void bt_check_texel_accesses(struct bt_provenance *provenance);
