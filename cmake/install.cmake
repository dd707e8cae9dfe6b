# Installing and packaging; it comes before the tests are added. The installed tree is relocatable:
# nothing in it holds its own prefix. So its folders are fixed, and the executables find their
# companions in ../lib/hetscope.
set(companions lib/hetscope)

# The executables and shared libraries of a folder and of those below it.
function(list_products folder out)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target ${targets})
        get_target_property(type ${target} TYPE)
        if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
            list(APPEND ${out} ${target})
        endif()
    endforeach()
    get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
    list(REMOVE_ITEM children ${CMAKE_SOURCE_DIR}/samples)
    foreach(child ${children})
        list_products(${child} ${out})
    endforeach()
    set(${out} ${${out}} PARENT_SCOPE)
endfunction()

list_products(${CMAKE_SOURCE_DIR} products)
list_products(${CMAKE_SOURCE_DIR}/samples samples)
add_custom_target(products DEPENDS ${products} ${samples})
list(REMOVE_ITEM products hetscope hetscope-recorder library)
install(TARGETS hetscope hetscope-recorder DESTINATION bin)
install(TARGETS ${products} DESTINATION ${companions})

# As files, which packaging does not strip: the samples are there to be profiled and debugged.
foreach(sample ${samples})
    install(PROGRAMS $<TARGET_FILE:${sample}> DESTINATION ${companions})
endforeach()
install(DIRECTORY samples DESTINATION ${companions} PATTERN CMakeLists.txt EXCLUDE)

include(CMakePackageConfigHelpers)
set_target_properties(library PROPERTIES EXPORT_NAME hetscope)
install(TARGETS library EXPORT hetscope DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT hetscope NAMESPACE hetscope:: FILE hetscope-config.cmake
        DESTINATION lib/cmake/hetscope)
write_basic_package_version_file(hetscope-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/hetscope.pc.in hetscope.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/hetscope-config-version.cmake DESTINATION lib/cmake/hetscope)
install(FILES ${CMAKE_BINARY_DIR}/hetscope.pc DESTINATION lib/pkgconfig)
install(DIRECTORY include/ DESTINATION include)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/hetscope)
install(DIRECTORY docs DESTINATION share/doc/hetscope)

# Man pages and the reference, from what the built hetscope says of itself.
set(generated ${CMAKE_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/reference.md
    COMMAND ${PYTHON} ${CMAKE_SOURCE_DIR}/cmake/manual.py $<TARGET_FILE:hetscope> ${generated}
    DEPENDS hetscope cmake/manual.py COMMENT "Writing the manual")
add_custom_target(manual ALL DEPENDS ${generated}/reference.md)
add_dependencies(products manual)
install(DIRECTORY ${generated}/man/ DESTINATION share/man/man1)
install(FILES completion/hetscope.bash RENAME hetscope DESTINATION share/bash-completion/completions)
install(FILES completion/_hetscope DESTINATION share/zsh/vendor-completions)

# A group of packages.txt, as a package's control file lists them.
function(read_package_group group out)
    file(READ ${CMAKE_SOURCE_DIR}/packages.txt text)
    string(REGEX MATCH "\n\\[${group}\\]\n[^[]*" text "${text}")
    string(REGEX MATCHALL "\n[a-z][^\n]*" names "${text}")
    list(TRANSFORM names STRIP)
    list(JOIN names ", " ${out})
    set(${out} ${${out}} PARENT_SCOPE)
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packages.txt)
read_package_group(run CPACK_DEBIAN_PACKAGE_DEPENDS)
read_package_group(optional CPACK_DEBIAN_PACKAGE_SUGGESTS)
read_package_group(device device)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "${device} | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_CONTACT "The hetscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler, analyzer and debugger for CPU and OpenCL programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Records OpenCL and OpenGL calls, device commands, CPU call stacks, power and
GPU counters on one clock, with any vendor's driver and no rebuild. Analyzes,
checks and debugs OpenCL kernels.")
set(CPACK_PACKAGE_FILE_NAME hetscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
