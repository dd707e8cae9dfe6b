# It lives in other people's programs: libc only, and never sanitized.
add_library(library SHARED events.c markers.c ../cpu/counter.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(library PRIVATE -Wl,--version-script=${exports})
set_target_properties(library PROPERTIES OUTPUT_NAME hetscope SOVERSION 1 LINK_DEPENDS ${exports})
