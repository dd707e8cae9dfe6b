add_executable(inspection_launch launch.c)
target_link_libraries(inspection_launch OpenCL)
set_target_properties(inspection_launch PROPERTIES OUTPUT_NAME launch
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
