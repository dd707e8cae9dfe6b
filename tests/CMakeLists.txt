get_property(parts GLOBAL PROPERTY HETSCOPE_PARTS)

# One executable holds the unit tests; each file in unit/ adds its own through UNIT_TEST.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c support/*.c)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
# Whole, so that one name defined in two parts is an error and not a silent choice.
target_link_libraries(unit_tests -Wl,--whole-archive ${parts} -Wl,--no-whole-archive cmocka)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Without libFuzzer a target runs the files that it is given, so it is built and linted always.
if(HETSCOPE_FUZZ)
    add_programs(fuzz ${parts} -fsanitize=fuzzer)
else()
    add_library(fuzz_driver OBJECT fuzz/driver/main.c)
    target_link_libraries(fuzz_driver part_base)
    add_programs(fuzz fuzz_driver ${parts})
endif()

target_sources(fuzz_capture PRIVATE support/hostile_capture.c)
target_sources(fuzz_printing PRIVATE ${CMAKE_SOURCE_DIR}/src/kernel/language/printing.c)
target_sources(fuzz_answer PRIVATE support/hostile_snapshot.c)
target_sources(fuzz_snapshot PRIVATE support/hostile_snapshot.c)
target_sources(fuzz_ring PRIVATE support/hostile_ring.c)
target_sources(fuzz_expression PRIVATE support/made_world.c)
foreach(name console dap http)
    target_sources(fuzz_${name} PRIVATE support/fuzz_stage.c)
endforeach()
target_sources(fuzz_project PRIVATE support/project_edits.c)

# Hostile captures have rows of every stored table, without anyone having to list a new one.
file(GLOB table_sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/src/capture/*_tables.c)
set(stored_tables "")
foreach(source ${table_sources})
    file(STRINGS ${source} lines REGEX "^DEFINE_STORED_TABLE")
    list(TRANSFORM lines REPLACE "^DEFINE_STORED_TABLE\\(([a-z_0-9]+).*" "STORED(\\1)\n")
    string(APPEND stored_tables ${lines})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_sources})
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/stored_tables.inc CONTENT "${stored_tables}")

add_library(spare_children OBJECT programs/spare_children.c programs/attach_relay.c)
if(HETSCOPE_RACES)
    target_sources(matmul PRIVATE $<TARGET_OBJECTS:spare_children>)
    link_libraries(spare_children -Wl,--export-dynamic-symbol=hetscope_agent_attach)
endif()

# Programs under study, a folder for each area. They are built as users build theirs: unchecked.
file(GLOB areas CONFIGURE_DEPENDS programs/*/CMakeLists.txt)
foreach(area ${areas})
    get_filename_component(folder ${area} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
