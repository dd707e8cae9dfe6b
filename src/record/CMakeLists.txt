add_part(record part_capture part_api)
