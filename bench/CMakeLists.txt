add_programs(programs OpenCL Threads::Threads)
