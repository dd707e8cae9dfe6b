add_executable(stepper_launch launch.c)
target_link_libraries(stepper_launch OpenCL)
set_target_properties(stepper_launch PROPERTIES OUTPUT_NAME launch
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
