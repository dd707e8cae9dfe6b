// --keep-last: what is known of each object, thread and process waits here for the next save. One
// that has ended long enough before that, and that no other was made from, never reaches the file.
#pragma once

#include "api/kinds.h"
#include "capture/writer.h"

struct held_objects;

struct held_objects *held_objects_new(struct capture_writer *writer);
void held_objects_free(struct held_objects *held);

// False for a row of a table that describes none of these. Any thread may call it.
bool held_objects_add(struct held_objects *held, const struct stored_table *table,
                      const union stored_value *row);

// Its objects end with it.
void held_objects_end_process(struct held_objects *held, int64_t process);

// Looks for threads and objects that have ended without a row that says so.
void held_objects_find_ended(struct held_objects *held);

void held_objects_drop(struct held_objects *held, int64_t released_before_clock_ns);
void held_objects_write(struct held_objects *held);
