find_archive(pfm)
add_part(cpu part_symbols ${pfm_LIBRARY})
