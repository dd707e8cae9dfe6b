foreach(name shapes generated precompiled loader without_perf fragile latecomer)
    add_executable(sampling_${name} ${name}.c)
    target_link_libraries(sampling_${name} Threads::Threads ${CMAKE_DL_LIBS})
    target_compile_options(sampling_${name} PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls
                           -fno-stack-clash-protection)
    set_target_properties(sampling_${name} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_sources(sampling_shapes PRIVATE bare.S)
target_link_options(sampling_shapes PRIVATE -Wl,--export-dynamic-symbol=bare_pushes)
