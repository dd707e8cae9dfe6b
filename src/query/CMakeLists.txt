find_archive(sqlite3)
add_part(query part_views ${sqlite3_LIBRARY} ${CMAKE_DL_LIBS} m)
