add_programs(programs OpenCL Threads::Threads)
target_link_libraries(programs_marker_cost library)
