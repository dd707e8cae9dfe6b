foreach(source split.c states.c markers.c counting.c finish.c)
    get_filename_component(name ${source} NAME_WE)
    add_executable(profiles_${name} ${source})
    target_link_libraries(profiles_${name} library OpenCL Threads::Threads)
    target_compile_options(profiles_${name} PRIVATE -fno-optimize-sibling-calls)
    set_target_properties(profiles_${name} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# With frame pointers, so that `perf record -g` finds its callers too.
target_compile_options(profiles_split PRIVATE -fno-omit-frame-pointer)
