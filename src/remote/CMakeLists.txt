add_part(remote part_record)
