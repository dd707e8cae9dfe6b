add_part(model part_capture part_snapshot part_api Zydis)
