add_part(sensors part_capture ${CMAKE_DL_LIBS} m)
