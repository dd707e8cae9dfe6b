#include "cli/bug_report.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "probes/probes.h"

#include <ctype.h>
#include <gnu/libc-version.h>

// Paths below these are the system's. Any other may hold a name.
static const char *const public_folders[] = {"/sys/", "/proc/", "/dev/", "/etc/OpenCL",
                                             "/usr/lib/"};

static bool is_public(const char *path)
{
    for (size_t index = 0; index < LENGTH(public_folders); index++)
        if (strncmp(path, public_folders[index], strlen(public_folders[index])) == 0)
            return true;
    return false;
}

// A path may have blanks, so nothing after a private one is kept.
static char *without_private_paths(const char *text)
{
    for (const char *slash = text; text && (slash = strchr(slash, '/')); slash++)
        if ((slash == text || !isalnum((unsigned char)slash[-1])) &&
            isgraph((unsigned char)slash[1]) && !is_public(slash))
            return memory_format("%.*s(a path)", (int)(slash - text), text);
    return text ? memory_copy_text(text) : NULL;
}

struct redactor {
    struct table table;
    struct table *target;
};

static bool take_row(struct table *table, const struct cell *cells)
{
    const char *name = cells[PROBE_NAME].text;
    if (strcmp(name, "host") == 0)
        return true;
    // Names in capitals are the environment's.
    bool is_variable =
        isupper((unsigned char)*name) && strcmp(cells[PROBE_SECTION].text, "System") == 0;
    AUTO_FREE char *value = without_private_paths(is_variable ? "set" : cells[PROBE_VALUE].text);
    AUTO_FREE char *reason = without_private_paths(cells[PROBE_REASON].text);
    AUTO_FREE char *remedy = without_private_paths(cells[PROBE_REMEDY].text);
    return TABLE_ADD(((struct redactor *)table)->target, cells[PROBE_SECTION], cells[PROBE_NAME],
                     cell_text(value), cell_text(reason), cell_text(remedy));
}

static void add_row(struct table *table, const char *section, const char *name, const char *value)
{
    TABLE_ADD(table, cell_text(section), cell_text(name), cell_text(value), cell_null(),
              cell_null());
}

static void add_build(struct table *table)
{
    static const char *const companions[] = {"libhetscope-agent.so", "hetscope-recorder",
                                             "hetscope-kernel"};
    add_row(table, "Build", "version", HETSCOPE_VERSION);
    add_row(table, "Build", "compiler", __VERSION__);
    add_row(table, "Build", "glibc", gnu_get_libc_version());
    for (size_t index = 0; index < LENGTH(companions); index++) {
        AUTO_FREE char *path = NULL;
        add_row(table, "Build", companions[index],
                file_find_companion(companions[index], &path, &(struct error){0}) ? "found"
                                                                                  : "missing");
    }
}

static void add_settings(struct table *table)
{
    static const char *const settings[] = {"perf_event_paranoid", "perf_event_mlock_kb",
                                           "perf_event_max_sample_rate", "kptr_restrict",
                                           "yama/ptrace_scope"};
    static const char *const fields[] = {"CapEff", "Seccomp", "NoNewPrivs"};
    char value[128];
    add_row(table, "Settings", "root", geteuid() ? "no" : "yes");
    for (size_t index = 0; index < LENGTH(settings); index++) {
        AUTO_FREE char *path = memory_format("/proc/sys/kernel/%s", settings[index]);
        if (file_read_line(path, value, sizeof value))
            add_row(table, "Settings", basename(settings[index]), value);
    }
    for (size_t index = 0; index < LENGTH(fields); index++)
        if (process_status_field(getpid(), fields[index], value, sizeof value))
            add_row(table, "Settings", fields[index], value);
    if (file_read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", value,
                       sizeof value))
        add_row(table, "Settings", "clock_source", value);
}

bool bug_report_fill(struct table *table, struct error *error)
{
    add_build(table);
    add_settings(table);
    struct redactor redactor = {{probe_columns, PROBE_COLUMN_COUNT, take_row}, table};
    return probes_run(&redactor.table, error);
}
