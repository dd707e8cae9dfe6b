# Plain programs load it, so the sanitized tests take this build's and give it their own worker.
if(NOT HETSCOPE_SANITIZE AND NOT HETSCOPE_FUZZ)
    add_library(replayed_opencl SHARED replayed_objects.c replayed_queries.c replayed_dispatch.c)
    target_link_libraries(replayed_opencl part_replay -Wl,--wrap=file_find_companion)
    target_compile_options(replayed_opencl PRIVATE -fvisibility=default)
    set_target_properties(replayed_opencl PROPERTIES
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
