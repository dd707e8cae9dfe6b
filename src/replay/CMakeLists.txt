add_part(replay part_snapshot part_analysis part_protocol m)
