add_executable(debug_scenes scenes.c)
target_link_libraries(debug_scenes OpenCL Threads::Threads)
target_compile_options(debug_scenes PRIVATE -O0)
target_include_directories(debug_scenes PRIVATE ../opencl)
set_target_properties(debug_scenes PROPERTIES OUTPUT_NAME scenes
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
