#pragma once

#include "geometry.h"

// Saves the frame that has just been drawn, as a PNG.
void picture_save(struct extent extent, const char *path);
