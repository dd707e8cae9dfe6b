add_part(advice part_model)
