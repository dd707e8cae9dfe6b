add_part(advice part_model part_inspection)
