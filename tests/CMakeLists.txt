get_property(parts GLOBAL PROPERTY HETSCOPE_PARTS)

# One executable holds the unit tests; each file in unit/ adds its own through UNIT_TEST.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c support/*.c)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests ${parts} cmocka)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Without libFuzzer a target runs the files that it is given, so it is built and linted always.
if(HETSCOPE_FUZZ)
    add_programs(fuzz ${parts} -fsanitize=fuzzer)
else()
    add_library(fuzz_driver OBJECT fuzz/driver/main.c)
    target_link_libraries(fuzz_driver part_base)
    add_programs(fuzz fuzz_driver ${parts})
endif()

# Programs under study, a folder for each area. They are built as users build theirs: unchecked.
file(GLOB areas CONFIGURE_DEPENDS programs/*/CMakeLists.txt)
foreach(area ${areas})
    get_filename_component(folder ${area} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
