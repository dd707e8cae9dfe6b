// --keep-last: what is known of each object waits here for the next save. An object that is
// released long enough before that, and that no other was made from, never reaches the file.
#pragma once

#include "api/kinds.h"
#include "capture/writer.h"

struct held_objects;

struct held_objects *held_objects_new(struct capture_writer *writer);
void held_objects_free(struct held_objects *held);

// Takes a row of objects_table, releases_table, properties_table or builds_table. Any thread may
// call it.
void held_objects_add(struct held_objects *held, const struct stored_table *table,
                      const union stored_value *row);

void held_objects_drop(struct held_objects *held, int64_t released_before_clock_ns);
void held_objects_write(struct held_objects *held);
