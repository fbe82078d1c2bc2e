find_program(FILECHECK FileCheck PATHS ${LLVM_BINDIR} NO_DEFAULT_PATH)
baton_require(FILECHECK "LLVM 22's FileCheck" llvm-22-tools)

add_test(NAME passes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:baton-cc> ${FILECHECK})
set_tests_properties(passes PROPERTIES TIMEOUT 600)
