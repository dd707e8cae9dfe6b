foreach(library dw elf iberty lzma z bz2 deflate)
    find_archive(${library})
endforeach()
# The archives of elfutils 0.192, in Debian 13, lack functions that they call.
cmake_path(REPLACE_FILENAME dw_LIBRARY libdw-0.192.so OUTPUT_VARIABLE broken_release)
if(EXISTS ${broken_release})
    set(dw_LIBRARY dw)
    set(elf_LIBRARY elf)
endif()
add_part(symbols part_capture ${dw_LIBRARY} ${elf_LIBRARY} ${iberty_LIBRARY} ${lzma_LIBRARY}
         ${z_LIBRARY} ${bz2_LIBRARY} ${deflate_LIBRARY} ${zstd_LIBRARY})
