extern "C" {
#include "compiler/driver/text.h"
}

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

void bt_decode_source(bt_span bytes, bt_buffer *text)
{
    /* A copy is aligned for UTF-16, and can lose the odd byte of a terminator. */
    llvm::StringRef source(bytes.data, bytes.size);
    std::string decoded;
    if (llvm::hasUTF16ByteOrderMark(llvm::ArrayRef(bytes.data, bytes.size))) {
        std::string units = source.take_front(source.size() / 2 * 2).str();
        if (llvm::convertUTF16ToUTF8String(llvm::ArrayRef(units.data(), units.size()), decoded))
            source = decoded;
    }
    source = source.rtrim('\0');
    bt_buffer_append(text, source.data(), source.size());
}
