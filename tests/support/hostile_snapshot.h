// Snapshots for the property tests and the fuzzer.
#pragma once

#include "snapshot/snapshot.h"

// One with every kind of field. The caller frees it.
struct snapshot hostile_snapshot_sample(void);

// Maps the file and, if it is accepted, reads every byte that its views reach. Gives whether it
// was.
bool hostile_snapshot_read(int fd);

// The same for the sample, with words of its description replaced as these bytes say.
bool hostile_snapshot_scribble(const uint8_t *data, size_t size);
