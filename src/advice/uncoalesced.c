#include "advice/kernel_rule.h"

#include <math.h>

// Two rows of a tile, or a row that starts within a sector, take one or two more than the least.
#define SECTOR_MINIMUM 4
#define EXCESS_MINIMUM 2

static const struct direction {
    const char *verb;
    enum replay_counter requests, sector_bytes, distinct_bytes;
} directions[] = {
    {"reads", COUNTER_GLOBAL_READ_REQUESTS, COUNTER_GLOBAL_READ_SECTOR_BYTES,
     COUNTER_GLOBAL_READ_DISTINCT_BYTES},
    {"writes", COUNTER_GLOBAL_WRITE_REQUESTS, COUNTER_GLOBAL_WRITE_SECTOR_BYTES,
     COUNTER_GLOBAL_WRITE_DISTINCT_BYTES},
};

// In whole sectors, so that one value which all lanes read counts as no waste.
static void check_line(struct kernel_advisor *advisor, const struct replayed_kernel *kernel,
                       const struct tallied_line *line, const struct direction *direction)
{
    const double *values = line->tally.values;
    double sector_bytes = (double)kernel->replay->sector_bytes;
    double requests = values[direction->requests];
    double sectors = values[direction->sector_bytes] / sector_bytes / requests;
    double needed = ceil(values[direction->distinct_bytes] / sector_bytes / requests);
    if (!(sectors >= SECTOR_MINIMUM && sectors >= EXCESS_MINIMUM * needed) || line_uses_image(line))
        return;
    double moved_bytes = kernel->mean.values[COUNTER_GLOBAL_READ_SECTOR_BYTES] +
                         kernel->mean.values[COUNTER_GLOBAL_WRITE_SECTOR_BYTES];
    kernel_advisor_tell(
        advisor, line, (sectors - needed) * requests * sector_bytes / moved_bytes,
        "Let neighbouring work-items use neighbouring addresses: make "
        "get_global_id(0) the fastest index, split arrays of structs into arrays, or "
        "transpose through local memory.",
        "%s %.3g sectors of global memory for each access by a wave, where %.0f "
        "would hold the data",
        direction->verb, sectors, needed);
}

static void check_kernel(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    FOR_EACH (line, &kernel->lines)
        for (size_t index = 0; index < LENGTH(directions); index++)
            check_line(advisor, kernel, line, &directions[index]);
}

void rule_uncoalesced(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_GPUS, check_kernel);
}
