add_part(tuning part_replay part_model part_api)
