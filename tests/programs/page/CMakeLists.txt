foreach(pair "scene;part_capture" "leaky;OpenCL")
    list(GET pair 0 name)
    list(GET pair 1 library)
    add_executable(page_${name} ${name}.c)
    target_link_libraries(page_${name} ${library})
    set_target_properties(page_${name} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
