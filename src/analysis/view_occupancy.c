// What the occupancy would be if one thing changed and the others stayed.
#include "analysis/views.h"

#include <stddef.h>

static const struct column columns[] = {
    KERNEL_COLUMNS,
    {"varying", COLUMN_TEXT, "group_size, vgprs or lds_bytes"},
    {"value", COLUMN_COUNT, "Its value: each multiple of a wave, or else the most of each step"},
    {"waves_per_simd", COLUMN_REAL, "Waves that would fit on each SIMD"},
    {"occupancy_percent", COLUMN_PERCENT, "Of the most that could"},
    {"limited_by", COLUMN_TEXT, "What would keep more from fitting"},
    {"current", COLUMN_INTEGER, "1 at the kernel's own value"},
};

struct curve {
    const char *name;
    size_t offset; // in struct resource_use
    int64_t last;
    int64_t stride; // 0 to show where each step ends
};

static struct occupancy occupancy_at(const struct kernel *kernel, const struct curve *curve,
                                     int64_t value)
{
    struct resource_use use = kernel->use;
    *(int64_t *)((char *)&use + curve->offset) = value;
    return occupancy_compute(&kernel->model, use);
}

// Occupancy only falls as a resource grows, so a step's end can be found by halving.
static int64_t next_point(const struct kernel *kernel, const struct curve *curve, int64_t after)
{
    if (curve->stride)
        return (after / curve->stride + 1) * curve->stride;
    double level = occupancy_at(kernel, curve, after + 1).percent;
    int64_t low = after + 1;
    for (int64_t high = curve->last; low < high;) {
        int64_t middle = (low + high + 1) / 2;
        if (occupancy_at(kernel, curve, middle).percent == level)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool add_curve(const struct kernel *kernel, const struct curve *curve, struct table *table)
{
    int64_t current = *(const int64_t *)((const char *)&kernel->use + curve->offset);
    for (int64_t value = curve->stride ? 0 : -1; value < GREATER(curve->last, current);) {
        int64_t next = value < curve->last ? next_point(kernel, curve, value) : current;
        value = value < current ? LESSER(next, current) : next;
        struct occupancy occupancy = occupancy_at(kernel, curve, value);
        if (!TABLE_ADD(table, cell_text(kernel->name), cell_text(kernel->build->target->name),
                       cell_text(curve->name), cell_integer(value),
                       cell_real(occupancy.waves_per_simd), cell_real(occupancy.percent),
                       cell_text(occupancy.limited_by), cell_integer(value == current)))
            return false;
    }
    return true;
}

static void fill(struct analysis *analysis, const struct analysis_query *query, struct table *table)
{
    FOR_EACH (kernel, &analysis->kernels) {
        if (!kernel->occupancy.limited_by || !analysis_query_has(query, kernel->name))
            continue;
        const struct compute_unit *unit = &kernel->model.unit;
        const struct curve curves[] = {
            {"group_size", offsetof(struct resource_use, group_size),
             unit->largest_group ?: GROUP_SIZE_LIMIT, unit->wave_size},
            {"vgprs", offsetof(struct resource_use, vgprs), unit->vgprs_per_item},
            {"lds_bytes", offsetof(struct resource_use, lds_bytes), 65536},
        };
        for (size_t index = 0; index < LENGTH(curves); index++)
            if (!add_curve(kernel, &curves[index], table))
                return;
    }
}

const struct analysis_view analysis_occupancy_view = {
    "occupancy", "Occupancy with another group size, or more or fewer registers or local memory",
    columns,     LENGTH(columns),
    false,       fill};
