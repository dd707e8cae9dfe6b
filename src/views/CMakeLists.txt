add_part(views part_advice part_cpu)
