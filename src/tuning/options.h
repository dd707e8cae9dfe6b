// The build options of a trial. A capture may be someone else's, and a driver's compiler has
// options that write files and load code, so only those on a list are taken from it.
#pragma once

#include "tuning/trial.h"

// Whether this word may come from a capture or from the page.
bool options_allow(const char *word, struct error *error);

void options_note_refused(const struct snapshot *snapshot, struct table *notes);

void options_compose(const struct experiment *experiment, const struct trial *trial,
                     const struct snapshot_unit *unit, struct buffer *out);
