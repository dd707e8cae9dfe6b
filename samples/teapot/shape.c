// Each part of the pot is a circle that moves along a spline, and grows and shrinks as it goes.
#include "shape.h"

#include "support.h"

#include <stdbool.h>

#define KNOT_LIMIT 12
#define FLUTE_COUNT 12

// A circle's centre, in the plane z = 0, and its radius.
struct knot {
    float x, y, radius;
};

struct part {
    float axis_x, axis_y; // what the circle faces; both 0 to face along the spline
    float flute_depth;
    bool is_gilded;
    int knot_count;
    struct knot knots[KNOT_LIMIT];
};

#define KNOTS(...) .knot_count = LENGTH(((struct knot[]){__VA_ARGS__})), .knots = {__VA_ARGS__}

// clang-format off
static const struct part parts[] = {
    // The foot, the body, which is ribbed like a melon, and its rim.
    {.axis_y = 1, .is_gilded = true,
     KNOTS({0, 0, .5}, {0, 0, .64}, {0, .04, .64}, {0, .06, .57}, {0, .12, .57})},
    {.axis_y = 1, .flute_depth = .085,
     KNOTS({0, .07, .52}, {0, .16, .84}, {0, .45, 1.12}, {0, .84, 1.12}, {0, 1.13, .84},
           {0, 1.22, .54}, {0, 1.28, .48})},
    {.axis_y = 1, .is_gilded = true,
     KNOTS({0, 1.25, .48}, {0, 1.26, .55}, {0, 1.32, .55}, {0, 1.32, .48}, {0, 1.28, .46})},
    // The lid and its knob.
    {.axis_y = 1, .flute_depth = .08,
     KNOTS({0, 1.29, .47}, {0, 1.38, .45}, {0, 1.47, .27}, {0, 1.49, .09}, {0, 1.52, .05})},
    {.axis_y = 1, .is_gilded = true,
     KNOTS({0, 1.48, .13}, {0, 1.52, .06}, {0, 1.56, .03}, {0, 1.59, .13}, {0, 1.7, .12},
           {0, 1.75, .03}, {0, 1.78, .002})},
    // The spout and its lip.
    {KNOTS({.7, .48, .33}, {1.1, .5, .27}, {1.39, .72, .17}, {1.42, 1.08, .115},
           {1.56, 1.33, .09}, {1.68, 1.49, .085})},
    {.axis_x = .6, .axis_y = .8, .is_gilded = true,
     KNOTS({1.656, 1.458, .08}, {1.662, 1.466, .108}, {1.695, 1.51, .108}, {1.695, 1.51, .07},
           {1.65, 1.45, .065})},
    // The handle.
    {KNOTS({-.72, 1, .11}, {-1.02, 1.2, .075}, {-1.42, 1.42, .07}, {-1.82, 1.18, .075},
           {-1.74, .7, .07}, {-1.3, .46, .06}, {-.85, .36, .09})},
};
// clang-format on

// Beyond either end the knots go straight on, so that the spline starts and ends at one.
static struct knot knot_at(const struct part *part, int index)
{
    int last = part->knot_count - 1;
    if (index >= 0 && index <= last)
        return part->knots[index];
    struct knot end = part->knots[index < 0 ? 0 : last];
    struct knot inner = part->knots[index < 0 ? -index : 2 * last - index];
    return (struct knot){2 * end.x - inner.x, 2 * end.y - inner.y, 2 * end.radius - inner.radius};
}

// A cubic B-spline, whose curvature has no jumps for reflections to show. `along` is 0 to 1.
static struct knot spline_at(const struct part *part, float along)
{
    float position = along * (float)(part->knot_count - 1);
    int segment = (int)floorf(position);
    float t = position - (float)segment, s = 1 - t;
    float weights[] = {s * s * s, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t * t * t};
    struct knot sum = {0};
    for (int index = 0; index < 4; index++) {
        struct knot knot = knot_at(part, segment - 1 + index);
        sum.x += weights[index] / 6 * knot.x;
        sum.y += weights[index] / 6 * knot.y;
        sum.radius += weights[index] / 6 * knot.radius;
    }
    return sum;
}

static const float nudge = 0.002f;

static struct vector surface_at(const struct part *part, float along, float around)
{
    struct knot circle = spline_at(part, along);
    struct vector axis = {part->axis_x, part->axis_y, 0};
    if (axis.x == 0 && axis.y == 0) {
        struct knot behind = spline_at(part, along - nudge), ahead = spline_at(part, along + nudge);
        axis = vector_normalize((struct vector){ahead.x - behind.x, ahead.y - behind.y, 0});
    }
    float angle = 2 * (float)M_PI * around;
    float rib = sinf(angle * FLUTE_COUNT / 2);
    float groove = 1 - sqrtf(rib * rib + 0.03f);
    float radius = circle.radius * (1 - part->flute_depth * groove * sinf((float)M_PI * along));
    float across = radius * cosf(angle);
    return (struct vector){circle.x + across * axis.y, circle.y - across * axis.x,
                           radius * sinf(angle)};
}

static struct vertex vertex_at(const struct part *part, float along, float around)
{
    struct vector forward = vector_subtract(surface_at(part, along + nudge, around),
                                            surface_at(part, along - nudge, around));
    struct vector sideways = vector_subtract(surface_at(part, along, around + nudge),
                                             surface_at(part, along, around - nudge));
    return (struct vertex){surface_at(part, along, around),
                           vector_normalize(vector_cross(forward, sideways)), part->is_gilded};
}

static void add_part(struct mesh *mesh, const struct part *part, int rings, int sides)
{
    uint32_t first = mesh->vertex_count;
    for (int ring = 0; ring <= rings; ring++)
        for (int side = 0; side < sides; side++)
            mesh->vertices[mesh->vertex_count++] =
                vertex_at(part, (float)ring / (float)rings, (float)side / (float)sides);
    for (int ring = 0; ring < rings; ring++) {
        for (int side = 0; side < sides; side++) {
            uint32_t here = first + ring * sides + side;
            uint32_t beside = first + ring * sides + (side + 1) % sides;
            uint32_t corners[] = {here, here + sides, beside, beside, here + sides, beside + sides};
            for (size_t corner = 0; corner < LENGTH(corners); corner++)
                mesh->indices[mesh->index_count++] = corners[corner];
        }
    }
}

struct mesh shape_create(int sides)
{
    int rings = sides;
    int fluted_sides = FLUTE_COUNT * sides / 2;
    size_t vertex_limit = LENGTH(parts) * (rings + 1) * fluted_sides;
    struct mesh mesh = {.vertices = allocate(vertex_limit, sizeof *mesh.vertices),
                        .indices = allocate(6 * vertex_limit, sizeof *mesh.indices)};
    for (size_t index = 0; index < LENGTH(parts); index++)
        add_part(&mesh, &parts[index], rings, parts[index].flute_depth > 0 ? fluted_sides : sides);
    return mesh;
}

void shape_destroy(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->indices);
}
