find_archive(zstd)
add_part(capture part_table ${zstd_LIBRARY})
