add_executable(snapshots_scenes scenes.c)
target_link_libraries(snapshots_scenes OpenCL Threads::Threads)
add_executable(snapshots_dump dump.c)
target_link_libraries(snapshots_dump part_model)
foreach(name scenes dump)
    set_target_properties(snapshots_${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
