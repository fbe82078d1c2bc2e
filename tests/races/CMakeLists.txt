# Criterion cannot start under ThreadSanitizer. In such a build, the tests of concurrency are
# compiled against the stand-in here instead, as test_races_NAME.
if(NOT BATON_SANITIZE STREQUAL thread)
    return()
endif()

function(baton_add_race_test name)
    file(GLOB sources CONFIGURE_DEPENDS ../${name}/*.c)
    add_executable(test_races_${name} runner.c ${sources})
    target_include_directories(test_races_${name} BEFORE PRIVATE . ..)
    target_link_libraries(test_races_${name} PRIVATE ${ARGN})
    add_test(NAME races_${name} COMMAND test_races_${name})
endfunction()

baton_add_race_test(graph baton_graph)
baton_add_race_test(scheduler baton_pool)

foreach(name gpu migration sched sharing)
    baton_add_race_test(${name} baton_util cl_ext_sched)
    target_sources(test_races_${name} PRIVATE ${support_sources})
    target_compile_definitions(test_races_${name} PRIVATE
        $<TARGET_PROPERTY:baton_test_support,INTERFACE_COMPILE_DEFINITIONS>)
    add_dependencies(test_races_${name} baton baton_test_device cuda_stand_in)
endforeach()
target_sources(test_races_migration PRIVATE ${PROJECT_SOURCE_DIR}/src/core/memory/residency.c)
target_sources(test_races_gpu PRIVATE ../sched/rig.c ../sched/model.c)
