add_part(analysis part_table part_model)
