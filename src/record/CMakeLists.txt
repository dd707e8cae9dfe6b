add_part(record part_capture part_cpu part_api)
