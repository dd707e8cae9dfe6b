add_executable(matmul matmul.c)
target_link_libraries(matmul OpenCL m)

add_executable(blur blur.c)
target_link_libraries(blur OpenCL)
set_source_files_properties(blur.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/blur.cl
                            COMPILE_DEFINITIONS KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/blur.cl")
add_subdirectory(teapot)
