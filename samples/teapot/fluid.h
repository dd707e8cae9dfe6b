// The air above the pot, simulated on an OpenCL device.
#pragma once

#include "geometry.h"
#include "options.h"

// `texture` is a GL_RGBA32F 3D texture of the grid's size, in the current OpenGL context.
struct fluid *fluid_create(struct grid grid, unsigned texture, const struct options *options);
void fluid_destroy(struct fluid *fluid);

// Enqueues one step in time; `step` counts them from 0.
void fluid_step(struct fluid *fluid, int step);

// Lights the smoke, and waits until it is in the texture.
void fluid_fill_texture(struct fluid *fluid, struct vector towards_light);
