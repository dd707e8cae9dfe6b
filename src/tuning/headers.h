// A snapshot's headers as files for a driver's compiler, under a folder that stands for /.
#pragma once

#include "base/buffer.h"
#include "snapshot/snapshot.h"

// The compiler runs this far below it, so that names which climb stay inside.
#define HEADERS_ROOT "../../../../../../../.."

// These lead from there to the folder of an edited source, and to the one that we were started in.
#define EDITED_FOLDER HEADERS_ROOT "/../edited"
#define START_FOLDER HEADERS_ROOT "/../start"

// A new temporary folder. The caller frees the path.
bool headers_make_folder(const char *edited_folder, char **folder, struct error *error);
void headers_remove_folder(const char *folder);

// Writes a unit's headers, and goes to the folder that the compiler is to run in.
bool headers_enter(const char *folder, const struct snapshot_unit *unit, size_t unit_index,
                   struct error *error);

// Appends a source, with its absolute names of the unit's headers made to lead to their copies.
void headers_redirect(const struct snapshot_unit *unit, const char *text, struct buffer *out);
