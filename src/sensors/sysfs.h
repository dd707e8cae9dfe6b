// Sensors that are files under /sys, or under HETSCOPE_SYSFS where a container has the host's
// there.
#pragma once

#include "sensors/sensor.h"

// The paths that match a pattern below that root, in natural order, and then NULL.
char **sysfs_find(struct sensor_set *set, const char *pattern) NEVER_NULL;

// The line in FOLDER/NAME, or "" where it cannot be read.
const char *sysfs_text(struct sensor_set *set, const char *folder, const char *name) NEVER_NULL;

bool sysfs_read_number(const char *path, double *value, struct error *error);

// Adds a sensor whose value is the number in this file, times its scale.
void sysfs_add(struct sensor_set *set, const char *path, struct sensor sensor);
