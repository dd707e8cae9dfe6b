#include "inspection/ceilings.h"

#include "base/file.h"
#include "capture/replay_tables.h"
#include "capture/scan.h"

#include <inttypes.h>
#include <math.h>

#define FILE_NAME "ceilings.txt"
#define FILE_LIMIT_BYTES (1 << 20)

const char *const ceiling_names[CEILING_COUNT] = {
    [CEILING_FLOAT] = "float_flops_per_second",
    [CEILING_DOUBLE] = "double_flops_per_second",
    [CEILING_HALF] = "half_flops_per_second",
    [CEILING_GLOBAL] = "global_memory_bytes_per_second",
    [CEILING_LOCAL] = "local_memory_bytes_per_second",
    [CEILING_TO_DEVICE] = "to_device_bytes_per_second",
    [CEILING_FROM_DEVICE] = "from_device_bytes_per_second",
    [CEILING_LAUNCH] = "launch_latency_ns",
};

// A line of the file.
struct kept_ceiling {
    int64_t unit_count;
    char name[64];
    double value;
    char device[256];
};

typedef ARRAY(struct kept_ceiling) kept_ceilings;

static kept_ceilings read_kept(void)
{
    kept_ceilings kept = {0};
    AUTO_FREE char *path = file_cache_path(FILE_NAME);
    AUTO(buffer_free) struct buffer text = {0};
    if (!path || !file_read(path, FILE_LIMIT_BYTES, &text, &(struct error){0}) || !text.size)
        return kept;
    for (char *rest = text.data, *line; (line = strtok_r(rest, "\r\n", &rest));) {
        struct kept_ceiling ceiling = {strtoll(line, &line, 10)};
        int length = 0;
        if (sscanf(line, "%63s%n", ceiling.name, &length) != 1)
            continue;
        ceiling.value = strtod(line + length, &line);
        snprintf(ceiling.device, sizeof ceiling.device, "%s", line + (*line == ' '));
        array_push(&kept, ceiling);
    }
    return kept;
}

static bool is_of(const struct kept_ceiling *ceiling, const char *device, int64_t unit_count)
{
    return ceiling->unit_count == unit_count && strcmp(ceiling->device, device) == 0;
}

static void append_line(struct buffer *text, int64_t unit_count, const char *name, double value,
                        const char *device)
{
    buffer_format(text, "%" PRId64 " %s %.0f %s\n", unit_count, name, value, device);
}

static void set_named(struct ceilings *ceilings, const char *name, double value)
{
    for (size_t index = 0; index < CEILING_COUNT; index++)
        if (strcmp(name, ceiling_names[index]) == 0 && value > 0 && isfinite(value))
            ceilings->values[index] = value;
}

struct ceilings ceilings_unknown(void)
{
    struct ceilings ceilings;
    for (size_t index = 0; index < CEILING_COUNT; index++)
        ceilings.values[index] = NAN;
    return ceilings;
}

bool ceilings_keep(const char *device, int64_t unit_count, const struct ceilings *ceilings,
                   struct error *error)
{
    AUTO_FREE char *path = file_cache_path(FILE_NAME);
    if (!path)
        return fail(error, "there is no cache folder to keep them in");
    AUTO(array_free) kept_ceilings kept = read_kept();
    AUTO(buffer_free) struct buffer text = {0};
    FOR_EACH (other, &kept)
        if (!is_of(other, device, unit_count))
            append_line(&text, other->unit_count, other->name, other->value, other->device);
    for (size_t index = 0; index < CEILING_COUNT; index++)
        if (isfinite(ceilings->values[index]))
            append_line(&text, unit_count, ceiling_names[index], ceilings->values[index], device);
    return file_replace(path, text.data, text.size, error);
}

struct ceilings ceilings_recall(const char *device, int64_t unit_count)
{
    struct ceilings ceilings = ceilings_unknown();
    AUTO(array_free) kept_ceilings kept = read_kept();
    FOR_EACH (ceiling, &kept)
        if (is_of(ceiling, device, unit_count))
            set_named(&ceilings, ceiling->name, ceiling->value);
    return ceilings;
}

void ceilings_copy_to_capture(struct capture_writer *writer)
{
    AUTO(array_free) kept_ceilings kept = read_kept();
    FOR_EACH (ceiling, &kept)
        CAPTURE_APPEND(writer, &ceilings_table, {STORED_TEXT(ceiling->device)},
                       {ceiling->unit_count}, {STORED_TEXT(ceiling->name)},
                       {.real = ceiling->value});
}

struct ceilings ceilings_of_device(struct model *model, const struct object *device)
{
    struct ceilings ceilings = ceilings_unknown();
    int64_t unit_count = object_property_number(device, "CL_DEVICE_MAX_COMPUTE_UNITS", NULL);
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &ceilings_table);
    SCAN_EACH_ROW (row, &scan)
        if (scan_integer(&scan, DEVICE_CEILING_UNITS, row) == unit_count &&
            strcmp(scan_text(&scan, DEVICE_CEILING_DEVICE, row), object_name(device) ?: "") == 0)
            set_named(&ceilings, scan_text(&scan, DEVICE_CEILING_NAME, row),
                      scan_real(&scan, DEVICE_CEILING_VALUE, row));
    return ceilings;
}
