# Each subdirectory is one Criterion executable, test_NAME, made of its C files. One that needs
# more has a CMakeLists.txt of its own, which may call baton_add_test().

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(baton_test_support OBJECT ${support_sources})
target_include_directories(baton_test_support PUBLIC .)
target_link_libraries(baton_test_support PUBLIC baton_util baton::OpenCL baton::criterion)
target_compile_definitions(baton_test_support PUBLIC
    BATON_BUILD_DIR="${PROJECT_BINARY_DIR}" BATON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# baton_add_test(NAME [LIBRARY...]) builds the C files of tests/NAME. With no library, they get
# tests/support and reach the built runtime through the ICD loader.
function(baton_add_test name)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.c)
    add_executable(test_${name} ${sources})
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(ARGN)
        target_link_libraries(test_${name} PRIVATE ${ARGN} baton::criterion)
    else()
        target_link_libraries(test_${name} PRIVATE baton_test_support)
        add_dependencies(test_${name} baton baton_test_device cuda_stand_in)
        if(NOT BATON_SANITIZE) # `dev sanitize` borrows the plain one
            add_dependencies(test_${name} baton-cc)
        endif()
    endif()
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

set(saved_ptx ${PROJECT_BINARY_DIR}/saved-ptx) # for tests/cuda_api
file(MAKE_DIRECTORY ${saved_ptx})

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name ${entries})
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
        add_subdirectory(${name})
    elseif(name STREQUAL graph)
        baton_add_test(${name} baton_graph) # without the pool or the loop
    elseif(name STREQUAL scheduler)
        baton_add_test(${name} baton_pool)
    elseif(sources AND NOT name STREQUAL support)
        baton_add_test(${name})
    endif()
endforeach()

# The same tests again, on a device that is not the CPU: see support/support.h.
function(baton_add_test_device_run name choice)
    add_test(NAME ${name}_on_test_device_${choice} COMMAND test_${name})
    set_tests_properties(${name}_on_test_device_${choice} PROPERTIES
        TIMEOUT 600 ENVIRONMENT BATON_TEST_DEVICE=${choice})
endfunction()

if(BATON_SANITIZE STREQUAL thread)
    set(prefix races_)
endif()
foreach(name sched sharing)
    baton_add_test_device_run(${prefix}${name} alone)
    if(NOT BATON_SANITIZE) # there, the GPU takes this place
        baton_add_test_device_run(${name} with-cpu)
    endif()
endforeach()
if(NOT BATON_SANITIZE)
    baton_add_test_device_run(api alone)
endif()

# And on the GPU device, over the stand-in for its driver. SUITES is a pattern for Criterion,
# or empty for all.
function(baton_add_gpu_run name choice suites)
    set(test ${name}_on_gpu_${choice})
    if(suites)
        set(filter --filter "@(${suites})/*")
    endif()
    add_test(NAME ${test} COMMAND test_${name} ${filter})
    set_tests_properties(${test} PROPERTIES TIMEOUT 600 FIXTURES_SETUP saved_ptx ENVIRONMENT
        "BATON_TEST_DEVICE=${choice};BATON_TEST_GPU=stand-in;CUDA_STAND_IN_SAVE=${saved_ptx}")
endfunction()

if(NOT BATON_SANITIZE STREQUAL thread) # which is slow there, and has tests/gpu
    baton_add_gpu_run(sharing alone "")
    baton_add_gpu_run(api alone "buffer|command_buffer|image|lifetime|svm|transfer|unified")
endif()
if(BATON_SANITIZE MATCHES address)
    baton_add_gpu_run(sched with-cpu "cancel|progress|propagation|queue_triggers|random_graphs|replays|triggers")
    baton_add_gpu_run(program alone "launch|print")
endif()
if(NOT BATON_SANITIZE)
    baton_add_gpu_run(program alone "binary|build|inline_functions|kernel|language_2|launch|print")
    baton_add_gpu_run(sched with-cpu "")
    baton_add_gpu_run(check alone "bounds|reports")
    baton_add_gpu_run(spirv alone il_kernels)
    baton_add_gpu_run(builtins alone "conversions|halves|images|integers|math|memory|real_atomics|reals")
    set(suites assumptions barriers calls collectives divergence long_kernels memory
        privatised_atomics recursion sub_groups)
    list(JOIN suites | suites)
    baton_add_gpu_run(compiler alone ${suites})
endif()
