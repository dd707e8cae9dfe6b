// Fetches debug files from the servers in DEBUGINFOD_URLS. elfutils' client does the work and keeps
// the cache; it is opened at run time, so that the recorder needs glibc alone.
#pragma once

#include "capture/writer.h"
#include "symbols/module.h"

struct debuginfod;

// NULL where no server is named. What cannot be fetched is told to the writer as a gap.
struct debuginfod *debuginfod_open(struct capture_writer *writer);
void debuginfod_close(struct debuginfod *debuginfod);

// The path of the module's debug file, which the caller frees; or NULL. After silence from the
// servers, or Ctrl-C while that is blocked, it asks no more.
char *debuginfod_fetch(struct debuginfod *debuginfod, const struct module *module);
