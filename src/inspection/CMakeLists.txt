add_part(inspection part_model part_analysis part_record)
