add_library(demo_mock_sharing SHARED mock_sharing.c)
target_link_libraries(demo_mock_sharing OpenCL GL EGL)
set_target_properties(demo_mock_sharing PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
