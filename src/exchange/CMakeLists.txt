add_part(exchange part_model part_cpu)
