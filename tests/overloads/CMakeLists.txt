baton_add_test(overloads baton_util baton_builtins ${LLVM_SHARED})
target_sources(test_overloads PRIVATE ${PROJECT_SOURCE_DIR}/src/compiler/builtins/library.c)
target_include_directories(test_overloads SYSTEM PRIVATE ${LLVM_INCLUDEDIR})
target_compile_definitions(test_overloads PRIVATE
    CLANG="${CLANG}" CLANG_HEADERS="${LLVM_LIBDIR}/clang/22/include"
    EXTENSIONS_HEADER="${PROJECT_SOURCE_DIR}/src/compiler/frontend/extensions.cl")
