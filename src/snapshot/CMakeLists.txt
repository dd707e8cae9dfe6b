add_part(snapshot part_base)
