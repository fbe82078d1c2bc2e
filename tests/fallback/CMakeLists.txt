# The link library on a platform without the extension: PoCL, or the one that BATON_TEST_PEER names
# as OCL_ICD_VENDORS would. The wrappers in rig.c make it as unhelpful as other vendors' are.
baton_add_test(fallback)
target_link_libraries(test_fallback PRIVATE cl_ext_sched)
target_link_options(test_fallback PRIVATE
    LINKER:--wrap=clSetEventCallback,--wrap=clFlush,--wrap=clGetExtensionFunctionAddressForPlatform)

if(NOT BATON_SANITIZE)
    add_test(NAME link_symbols
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols $<TARGET_FILE:cl_ext_sched>)
endif()
