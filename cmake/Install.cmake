# What `cmake --install` and the packages hold. No file names the prefix, so the tree can be moved.
# The archive and the wheel take the component `portable` in place of `binaries`.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME common)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The library looks for baton-cc beside itself; links put each where the system looks.
set(private_dir ${CMAKE_INSTALL_LIBDIR}/baton)
install(TARGETS baton baton-cc baton-spirv DESTINATION ${private_dir} COMPONENT binaries)
install(FILES ${SPIRV_TRANSLATOR} ${SPIRV_TOOLS} DESTINATION ${private_dir} COMPONENT binaries)
install(TARGETS ${PORTABLE_TARGETS} DESTINATION ${private_dir} COMPONENT portable EXCLUDE_FROM_ALL)
install(FILES ${PORTABLE_FILES} DESTINATION ${private_dir} COMPONENT portable EXCLUDE_FROM_ALL)
install(TARGETS llvm_placeholder DESTINATION ${private_dir})

function(baton_install_link name directory)
    file(RELATIVE_PATH target /${directory} /${private_dir}/${name})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/install)
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/install/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/install/${name} DESTINATION ${directory})
endfunction()
baton_install_link(libbaton.so ${CMAKE_INSTALL_LIBDIR})
baton_install_link(baton-cc ${CMAKE_INSTALL_BINDIR})

# The loader reads only /etc/OpenCL/vendors, so that is where a system-wide installation registers.
# The prefix is not known until installation.
file(WRITE ${PROJECT_BINARY_DIR}/install/baton.icd "libbaton.so\n")
install(CODE "
    string(REGEX REPLACE \"^/usr(/local)?/?$\" \"\" root \"\${CMAKE_INSTALL_PREFIX}\")
    file(INSTALL \"${PROJECT_BINARY_DIR}/install/baton.icd\"
        DESTINATION \"\${root}/etc/OpenCL/vendors\")")
# A directory for OCL_ICD_VENDORS that names no other platform.
install(FILES ${PROJECT_BINARY_DIR}/install/baton.icd DESTINATION ${private_dir})

# ---- The `baton` command ----

file(RELATIVE_PATH private_from_bin /${CMAKE_INSTALL_BINDIR} /${private_dir})
configure_file(cmake/baton.py.in install/baton @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/install/baton TYPE BIN)
install(DIRECTORY python/baton_command DESTINATION ${private_dir} PATTERN __pycache__ EXCLUDE)

# ---- For programs that use cl_ext_sched ----

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Baton)
file(RELATIVE_PATH prefix_from_pc /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/baton.pc.in install/baton.pc @ONLY)
configure_package_config_file(cmake/BatonConfig.cmake.in install/BatonConfig.cmake
    INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(install/BatonConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS cl_ext_sched)
install(DIRECTORY include/CL TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/install/baton.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/install/BatonConfig.cmake
    ${PROJECT_BINARY_DIR}/install/BatonConfigVersion.cmake DESTINATION ${package_dir})

# ---- Licences: ours, and those of the code that is linked in ----

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/baton)
install(FILES LICENSE DESTINATION ${doc_dir} RENAME copyright)
string(REGEX MATCH "^[0-9]+" gcc_major ${CMAKE_CXX_COMPILER_VERSION})
foreach(package llvm-22-dev libclang-22-dev liblld-22-dev libclc-22 libxxhash-dev opencl-c-headers
        libev-dev libhwloc-dev libzstd-dev zlib1g-dev libstdc++-${gcc_major}-dev)
    if(EXISTS /usr/share/doc/${package}/copyright)
        file(REAL_PATH /usr/share/doc/${package}/copyright licence)
        install(FILES ${licence} DESTINATION ${doc_dir}/licences RENAME ${package})
    endif()
endforeach()
set(licences ${BATON_SPIRV_PREFIX}/info/licenses)
install(FILES ${licences}/LICENSE DESTINATION ${doc_dir}/licences RENAME spirv-tools OPTIONAL)
install(FILES ${licences}/LICENSE.TXT DESTINATION ${doc_dir}/licences RENAME spirv-llvm-translator
    OPTIONAL)

# ---- The Debian package ----

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME baton-opencl-icd)
set(CPACK_PACKAGE_CONTACT "The Baton project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL 3.1 runtime for CPUs and GPUs, with wait-any and cancellation")
set(CPACK_PACKAGE_DESCRIPTION "Baton compiles OpenCL C to vector code and runs it on every core.")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3) # for `baton doctor`
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-opencl-dev)
include(CPack)
