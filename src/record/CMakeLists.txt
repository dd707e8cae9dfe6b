add_part(record part_capture part_sensors part_cpu part_api part_protocol)
