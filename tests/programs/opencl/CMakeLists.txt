file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(opencl_${name} ${source})
    target_link_libraries(opencl_${name} OpenCL Threads::Threads)
    set_target_properties(opencl_${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# One program, built in each way that changes how it reaches OpenCL.
function(add_variant name source)
    add_executable(opencl_${name} ${source})
    target_compile_options(opencl_${name} PRIVATE ${ARGN})
    target_link_options(opencl_${name} PRIVATE ${ARGN})
    set_target_properties(opencl_${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
add_variant(lazy many_calls.c)
add_variant(no_plt many_calls.c -fno-plt)
add_variant(fixed_address many_calls.c -fno-pie)
target_link_options(opencl_fixed_address PRIVATE -no-pie)
foreach(name lazy no_plt fixed_address)
    target_link_libraries(opencl_${name} OpenCL)
endforeach()
target_link_libraries(opencl_lazy -Wl,-z,lazy)
if(NOT HETSCOPE_RACES)
    add_variant(sanitized many_calls.c -fsanitize=address)
    target_link_libraries(opencl_sanitized OpenCL)
    add_variant(static plain/hello.c -static)
endif()
add_variant(gprof opens_loader.c -pg)

add_library(opencl_mock_driver SHARED mock/driver.c)
set_target_properties(opencl_mock_driver PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(opencl_stale_stamps SHARED mock/stale_stamps.c)
set_target_properties(opencl_stale_stamps PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
