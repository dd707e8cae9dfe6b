add_part(model part_capture part_api Zydis)
