// The teapot as triangles. It stands on y = 0, with its spout towards +x.
#pragma once

#include "geometry.h"

#include <stddef.h>
#include <stdint.h>

struct vertex {
    struct vector position;
    struct vector normal;
    float gilding; // 0 for glaze, 1 for gold
};

struct mesh {
    struct vertex *vertices;
    size_t vertex_count;
    uint32_t *indices;
    size_t index_count;
};

// Each round part gets `sides` facets around it.
struct mesh shape_create(int sides);
void shape_destroy(struct mesh *mesh);
