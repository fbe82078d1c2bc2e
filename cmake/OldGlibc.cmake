# Sets OLD_GLIBC to what must be linked where the compiler's own glibc is older than 2.34, as
# conda-forge's is.

include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(posix_spawn_file_actions_addclosefrom_np spawn.h BATON_HAS_GLIBC_2_34)

if(NOT BATON_HAS_GLIBC_2_34)
    set(OLD_GLIBC baton_old_glibc)
    add_library(baton_old_glibc STATIC src/compat/glibc.c)
    target_include_directories(baton_old_glibc PRIVATE src)
    target_compile_options(baton_old_glibc PRIVATE -ftls-model=initial-exec
        INTERFACE $<$<COMPILE_LANGUAGE:C>:-include${PROJECT_SOURCE_DIR}/src/compat/glibc.h>)
    target_link_libraries(baton_old_glibc PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endif()
