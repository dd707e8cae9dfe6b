#pragma once

#include <math.h>

struct vector {
    float x, y, z;
};

// In pixels.
struct extent {
    int width;
    int height;
};

// The cells of the simulation. They fill a box above the pot, which turns with it.
struct grid {
    int x, y, z;
};

static inline struct grid grid_of_height(int cells)
{
    return (struct grid){cells * 3 / 2, cells, cells};
}

static inline struct vector vector_subtract(struct vector a, struct vector b)
{
    return (struct vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vector vector_cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline struct vector vector_normalize(struct vector a)
{
    float length = sqrtf(a.x * a.x + a.y * a.y + a.z * a.z);
    return (struct vector){a.x / length, a.y / length, a.z / length};
}

// About the vertical axis, y.
static inline struct vector vector_turn(struct vector a, float angle)
{
    float cosine = cosf(angle), sine = sinf(angle);
    return (struct vector){cosine * a.x + sine * a.z, a.y, cosine * a.z - sine * a.x};
}
