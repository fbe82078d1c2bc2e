add_test(NAME passes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:baton-cc> ${FILECHECK})
set_tests_properties(passes PROPERTIES TIMEOUT 600)
