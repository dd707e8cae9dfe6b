find_archive(xxhash)
add_part(base ${xxhash_LIBRARY} Threads::Threads m)
