add_part(views part_advice part_analysis part_cpu)
