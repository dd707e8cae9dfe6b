get_property(parts GLOBAL PROPERTY HETSCOPE_PARTS)
add_part(cli ${parts})

add_executable(hetscope main.c)
target_link_libraries(hetscope part_cli)

add_executable(hetscope-recorder recorder_main.c)
target_link_libraries(hetscope-recorder part_cli)
