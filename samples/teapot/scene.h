// Draws the pot on its table, and the smoke above it.
#pragma once

#include "geometry.h"

struct scene *scene_create(struct grid grid);
void scene_destroy(struct scene *scene);

// A GL_RGBA32F 3D texture with a texel for each cell: the light given off, and the density.
unsigned scene_smoke_texture(const struct scene *scene);

// Towards the lamp, as seen from a pot that has turned by `angle`.
struct vector scene_light_direction(float angle);

// Into the default framebuffer.
void scene_draw(struct scene *scene, struct extent extent, float angle);
