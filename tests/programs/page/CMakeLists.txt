add_executable(page_scene scene.c)
target_link_libraries(page_scene part_capture)
set_target_properties(page_scene PROPERTIES OUTPUT_NAME scene
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
