// Names as people mistype them.
#pragma once

#include "project/project.h"

// The section's own spelling, or NULL with an error.
const char *keys_find_section(const project_keys *keys, const char *written, struct error *error);

void keys_explain_unknown(const project_keys *keys, const char *section, const char *name,
                          struct error *error);
