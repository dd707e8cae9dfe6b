// Hooks drivers' dispatch tables. That sees every call but those that end in a loader, and needs no
// hold on the loader: it serves after an attach, and for a loader that is linked into the program.
#pragma once

#include "agent/library.h"

// Makes a newly loaded driver's platforms come past us on their way to its loader.
bool drivers_watch(const struct library *library);

// Our stand-in for a function that a loader looks up in a driver, or `real` for any other name.
void *drivers_intercept(const char *name, void *real);

// Hooks the tables of the drivers that are in use already.
void drivers_hook_loaded(void);

void drivers_unhook(void);

// Tells the recorder, which links this process if it was not linked.
void drivers_report_unhooked(const char *library_name);
