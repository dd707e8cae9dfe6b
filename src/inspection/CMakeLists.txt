add_part(inspection part_replay part_model part_record)
