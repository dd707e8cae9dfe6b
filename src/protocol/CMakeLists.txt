add_part(protocol)
