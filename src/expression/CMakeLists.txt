add_part(expression part_base m)
