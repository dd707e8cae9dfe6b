#include "cpu/pmu.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>

#define SETTING_BYTES 256

static char *units_folder(void)
{
    const char *root = getenv("HETSCOPE_SYSFS");
    return memory_format("%s/bus/event_source/devices", root ? root : "/sys");
}

static bool read_setting(const char *pmu, const char *folder, const char *name,
                         char value[static SETTING_BYTES])
{
    AUTO_FREE char *units = units_folder();
    AUTO_FREE char *path = memory_format("%s/%s/%s/%s", units, pmu, folder, name);
    return file_read_line(path, value, SETTING_BYTES);
}

bool pmu_exists(const char *pmu)
{
    char type[SETTING_BYTES];
    return read_setting(pmu, ".", "type", type);
}

bool pmu_next_range(const char **list, unsigned long *first, unsigned long *last)
{
    char *end;
    if (!isdigit((unsigned char)**list))
        return false;
    *first = *last = strtoul(*list, &end, 10);
    if (end[0] == '-' && isdigit((unsigned char)end[1]))
        *last = strtoul(end + 1, &end, 10);
    if (*last < *first || (*end && *end != ','))
        return false;
    *list = end + (*end == ',');
    return true;
}

static __u64 *find_word(struct perf_event_attr *attributes, const char *name)
{
    return strcmp(name, "config") == 0    ? &attributes->config
           : strcmp(name, "config1") == 0 ? &attributes->config1
           : strcmp(name, "config2") == 0 ? &attributes->config2
                                          : NULL;
}

// A field's format is as "config:0-7,32-35": the value's bits go there, lowest first.
static bool set_field(const char *pmu, const char *name, uint64_t value,
                      struct perf_event_attr *attributes, struct error *error)
{
    char format[SETTING_BYTES];
    if (find_word(attributes, name))
        snprintf(format, sizeof format, "%s:0-63", name);
    else if (!read_setting(pmu, "format", name, format))
        return fail_with_remedy(error, "see its events and format folders in sysfs",
                                "%s has no event or field '%s'", pmu, name);
    char *rest = format;
    __u64 *word = find_word(attributes, strsep(&rest, ":"));
    const char *bits = rest;
    if (!word || !bits)
        return fail(error, "the field '%s' of %s has a format that is not supported", name, pmu);
    for (unsigned long first, last; pmu_next_range(&bits, &first, &last) && last < 64;)
        for (unsigned long bit = first; bit <= last; bit++, value >>= 1)
            *word = (*word & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    return !value || fail_usage(error, "the value of '%s' is too large for %s", name, pmu);
}

static bool set_term(const char *pmu, char *term, struct perf_event_attr *attributes,
                     struct error *error)
{
    const char *name = strsep(&term, "=");
    char *end = NULL;
    errno = 0;
    uint64_t value = term ? strtoull(term, &end, 0) : 1;
    if (term && (errno || end == term || *end))
        return fail_usage(error, "'%s' of %s needs a number, not '%s'", name, pmu, term);
    return set_field(pmu, name, value, attributes, error);
}

bool pmu_encode(const char *pmu, const char *terms, struct perf_event_attr *attributes,
                struct error *error)
{
    char setting[SETTING_BYTES];
    if (!read_setting(pmu, ".", "type", setting))
        return fail_with_remedy(error, "see those it has in /sys/bus/event_source/devices",
                                "this machine has no event source '%s'", pmu);
    attributes->size = sizeof *attributes;
    attributes->type = (uint32_t)strtoul(setting, NULL, 10);
    AUTO_FREE char *copy = memory_copy_text(terms);
    for (char *rest = copy, *term; (term = strsep(&rest, ","));) {
        char *fields = *term && read_setting(pmu, "events", term, setting) ? setting : term;
        for (char *field; (field = strsep(&fields, ","));)
            if (*field && !set_term(pmu, field, attributes, error))
                return false;
    }
    return true;
}

DEFINE_CLEANUP(DIR, closedir)

bool pmu_find_event(const char *name, struct perf_event_attr *attributes)
{
    AUTO_FREE char *units = units_folder();
    AUTO(closedir_at_exit) DIR *folder = opendir(units);
    char terms[SETTING_BYTES];
    struct error ignored;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (read_setting(entry->d_name, "events", name, terms))
            return pmu_encode(entry->d_name, name, attributes, &ignored);
    return false;
}
