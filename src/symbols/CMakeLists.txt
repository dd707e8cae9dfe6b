foreach(library dw elf iberty lzma z bz2 deflate)
    find_archive(${library})
endforeach()
add_part(symbols part_capture ${dw_LIBRARY} ${elf_LIBRARY} ${iberty_LIBRARY} ${lzma_LIBRARY}
         ${z_LIBRARY} ${bz2_LIBRARY} ${deflate_LIBRARY} ${zstd_LIBRARY})
