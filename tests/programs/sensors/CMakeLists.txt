# Stand-ins for NVIDIA's libraries, under the names that the recorder opens.
foreach(pair "nvml;libnvidia-ml.so.1" "cuda;libcuda.so.1" "cupti;libcupti.so.13")
    list(GET pair 0 source)
    list(GET pair 1 name)
    add_library(stand_in_${source} MODULE ${source}.c)
    set_target_properties(stand_in_${source} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
