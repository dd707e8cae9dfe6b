find_archive(inih)
add_part(project part_base ${inih_LIBRARY})
