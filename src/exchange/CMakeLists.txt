find_archive(z)
add_part(exchange part_query part_cpu ${z_LIBRARY} m)
