add_library(crashing_driver SHARED crashing_driver.c)
set_target_properties(crashing_driver PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
