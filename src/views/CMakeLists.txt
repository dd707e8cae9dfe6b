add_part(views part_model part_cpu)
