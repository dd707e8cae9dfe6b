add_part(probes part_inspection part_record part_model ${CMAKE_DL_LIBS})
