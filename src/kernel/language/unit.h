// One run of clang, in a confined child that sees no file but the unit's own.
#pragma once

#include "base/buffer.h"
#include "snapshot/snapshot.h"

// Appends unoptimized bitcode with full debug information, in which files have the unit's names
// and lines their true numbers, whatever #line says.
bool unit_compile(const struct snapshot_unit *unit, const struct snapshot_device *device,
                  struct buffer *bitcode, struct error *error);
