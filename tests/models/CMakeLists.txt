# Models of the scheduler's delicate protocols, which Spin checks in every interleaving.
find_program(SPIN spin)
if(NOT SPIN)
    message(STATUS "Skipping the models. On Debian: apt-get install spin")
    return()
endif()

foreach(name locking ending queueing cancelling delivering stealing sleeping deferring
             preempting)
    add_test(NAME model_${name}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_CURRENT_SOURCE_DIR}/${name}.pml)
endforeach()
