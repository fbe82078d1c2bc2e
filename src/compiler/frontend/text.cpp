extern "C" {
#include "compiler/frontend/text.h"
}

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

void bt_decode_source(bt_span bytes, bt_buffer *text)
{
    llvm::StringRef source = llvm::StringRef(bytes.data, bytes.size).rtrim('\0');
    bool has_mark = llvm::hasUTF16ByteOrderMark(llvm::ArrayRef(source.data(), source.size()));
    std::string decoded;
    if (has_mark || source.take_front(2).contains('\0')) {
        std::string units = source.str();
        units.resize(bt_round_up(units.size(), 2));
        /* Taken for a C string, such a text ends at its first character. */
        if (!has_mark || source.size() < 4 ||
            !llvm::convertUTF16ToUTF8String(llvm::ArrayRef(units.data(), units.size()), decoded))
            decoded = "#error UTF-16 needs a byte-order mark and an explicit length; or use UTF-8";
        source = decoded;
    }
    bt_buffer_append(text, source.data(), source.size());
    /* In a line without an end, Clang takes time for each place in proportion to its column. */
    if (!source.ends_with("\n"))
        bt_buffer_append(text, "\n", 1);
}
