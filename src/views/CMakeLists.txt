add_part(views part_model)
