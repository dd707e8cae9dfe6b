add_part(table part_base)
