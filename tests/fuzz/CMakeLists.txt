# libFuzzer targets for the parsers that Baton has of its own. They are built on request, by Clang
# and with its sanitizers (Debian: libclang-rt-22-dev):
#
#     cmake --build build --target fuzzers && build/tests/fuzz_options -max_total_time=600

set(src ${PROJECT_SOURCE_DIR}/src)
set(parsers util/buffer.c util/hash.c util/options.c util/wire.c
    abi/binary.c abi/description.c abi/protocol.c devices/printf/format.c)
list(TRANSFORM parsers PREPEND ${src}/)

foreach(name binary format options protocol)
    set(fuzzer ${PROJECT_BINARY_DIR}/tests/fuzz_${name})
    add_custom_command(OUTPUT ${fuzzer}
        COMMAND ${CLANG} -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GNU_SOURCE -I ${src} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c ${parsers} -o ${fuzzer}
        DEPENDS ${name}.c ${parsers} VERBATIM)
    list(APPEND fuzzers ${fuzzer})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})

# So that every build keeps them compiling, and the linters see them.
add_library(baton_fuzz_sources OBJECT binary.c format.c options.c protocol.c)
target_link_libraries(baton_fuzz_sources PRIVATE baton_headers)
