#include "analysis/occupancy.h"

#include <math.h>

#define NO_LIMIT INT32_MAX

static int64_t divide_up(int64_t value, int64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

// How many shares of this size, rounded up to the granule, fit.
static int64_t shares_in(int64_t capacity, int64_t share, int64_t granule)
{
    return share > 0 ? capacity / granule / divide_up(share, granule) : NO_LIMIT;
}

static int64_t waves_by_sgprs(const struct compute_unit *unit, int64_t sgprs)
{
    return !unit->has_scarce_sgprs ? NO_LIMIT
           : sgprs <= 80           ? 10
           : sgprs <= 88           ? 9
           : sgprs <= 100          ? 8
                                   : 7;
}

static int64_t lds_share_bytes(const struct compute_unit *unit, int64_t bytes)
{
    if (!unit->lds_shares_kib || bytes <= 0)
        return LESSER(GREATER(bytes, 0), NO_LIMIT) + unit->lds_reserved_bytes;
    const int *share_kib = unit->lds_shares_kib;
    while (*share_kib && *share_kib * INT64_C(1024) < bytes)
        share_kib++;
    return *share_kib ? *share_kib * INT64_C(1024) : NO_LIMIT;
}

struct occupancy occupancy_compute(const struct target *target, struct resource_use use)
{
    const struct compute_unit *unit = &target->unit;
    if (!unit->wave_size || use.vgprs < 0 || use.group_size < 1)
        return (struct occupancy){NAN, NAN};
    if (use.group_size > (unit->largest_group ?: GROUP_SIZE_LIMIT))
        return (struct occupancy){0, 0, "group_size"};
    bool is_amd = target->vendor == VENDOR_AMD;
    int64_t capacity = (int64_t)unit->simds * unit->waves_per_simd;
    int64_t group_waves = divide_up(use.group_size, unit->wave_size);

    // On AMD a group of one wave needs none of the barriers, of which there are few.
    int64_t groups =
        LESSER(capacity / group_waves, is_amd && group_waves == 1 ? NO_LIMIT : unit->groups);
    int64_t lds_bytes = lds_share_bytes(unit, use.lds_bytes);
    int64_t by_vgprs = unit->simds * shares_in(unit->vgprs_per_lane, use.vgprs, unit->vgpr_granule);
    const struct {
        const char *name;
        int64_t waves;
    } limits[] = {
        {"group_size", groups * group_waves},
        {"lds", shares_in(unit->lds_bytes, lds_bytes, unit->lds_granule_bytes) * group_waves},
        // The others count whole groups. LLVM does not, and rounds up to whole waves on each SIMD.
        {"vgprs", is_amd ? by_vgprs : by_vgprs / group_waves * group_waves},
        {"sgprs", unit->simds * waves_by_sgprs(unit, use.sgprs)},
    };
    int64_t waves = capacity;
    const char *limited_by = "none";
    for (size_t index = 0; index < LENGTH(limits); index++) {
        int64_t limit = limits[index].waves;
        if (is_amd)
            limit = divide_up(limit, unit->simds) * unit->simds;
        if (limit < waves) {
            waves = limit;
            limited_by = limits[index].name;
        }
    }
    return (struct occupancy){(double)waves / unit->simds, 100.0 * waves / capacity, limited_by};
}
