#include "cli/commands.h"

#include "base/cleanup.h"
#include "cli/bug_report.h"
#include "cli/print_options.h"
#include "cli/remote_options.h"
#include "probes/probes.h"
#include "sensors/counters.h"
#include "table/escape.h"
#include "table/units.h"

#define NAME_WIDTH 24

struct info_settings {
    bool lists_counters;
    bool benchmarks;
    bool is_bug_report;
    struct print_settings print;
};

DEFINE_OPTION_GROUP(info_options, "What to list",
                    {"counters", 0, OPTION_FLAG, offsetof(struct info_settings, lists_counters),
                     NULL, "The GPU's counters instead; with --wide, the vendor's own too"},
                    {"benchmark", 0, OPTION_FLAG, offsetof(struct info_settings, benchmarks), NULL,
                     "Measure each device's ceilings, and keep them for rooflines"},
                    {"bug-report", 0, OPTION_FLAG, offsetof(struct info_settings, is_bug_report),
                     NULL, "What a maintainer needs, without your host's name or your paths"});

static void append_line(struct buffer *out, const char *name, const char *style, const char *text)
{
    buffer_append_text(out, "  ");
    size_t width = escape_terminal(out, name);
    buffer_format(out, "%*s%s", (int)(NAME_WIDTH - LESSER(width, (size_t)NAME_WIDTH - 1)), "",
                  printer_style(stdout, style));
    escape_terminal(out, text);
    buffer_format(out, "%s\n", printer_style(stdout, STYLE_RESET));
}

// A value with its unit needs no unit in its name.
static const struct {
    const char *text;
    struct units (*format)(double value);
} suffixes[] = {
    {"_flops_per_second", units_flops},
    {"_bytes_per_second", units_bandwidth},
    {"_bytes", units_bytes},
    {"_ns", units_duration},
};

static void append_row(struct buffer *out, const struct cell *row)
{
    AUTO_FREE char *name = memory_copy_text(row[PROBE_NAME].text);
    const char *value = row[PROBE_VALUE].text;
    struct units amount;
    for (size_t index = 0; index < LENGTH(suffixes); index++) {
        char *suffix = strstr(name, suffixes[index].text);
        if (suffix) {
            *suffix = '\0';
            amount = suffixes[index].format(strtod(value, NULL));
            value = amount.text;
        }
    }
    // Names in capitals are the environment's, and stay as they are.
    for (char *letter = name; *name >= 'a' && *letter; letter++)
        *letter = *letter == '_' ? ' ' : *letter;
    append_line(out, name, row[PROBE_REASON].text ? STYLE_YELLOW : "",
                row[PROBE_REASON].text ? "unavailable" : value);
    if (row[PROBE_REASON].text)
        append_line(out, "  why", "", row[PROBE_REASON].text);
    if (row[PROBE_REMEDY].text)
        append_line(out, "  remedy", "", row[PROBE_REMEDY].text);
}

typedef bool row_source(struct table *table, struct error *error);

static bool print_sections(row_source *fill, bool is_wide, struct error *error)
{
    AUTO(kept_table_free)
    struct kept_table rows = kept_table_make(probe_columns, PROBE_COLUMN_COUNT);
    bool is_whole = fill(&rows.table, error);
    AUTO(buffer_free) struct buffer out = {0};
    const char *section = "";
    for (size_t index = 0; index < rows.row_count; index++) {
        const struct cell *row = kept_table_row(&rows, index);
        if (strcmp(section, row[PROBE_SECTION].text) != 0)
            buffer_format(&out, "%s%s%s%s\n", index ? "\n" : "", printer_style(stdout, STYLE_BOLD),
                          row[PROBE_SECTION].text, printer_style(stdout, STYLE_RESET));
        section = row[PROBE_SECTION].text;
        if (is_wide || strcmp(row[PROBE_NAME].text, PROBE_EXTENSION) != 0)
            append_row(&out, row);
    }
    if (fputs(buffer_text(&out), stdout) < 0 || fflush(stdout))
        return fail(error, "cannot write the output: %m");
    return is_whole;
}

static bool run_info(struct invocation *invocation, struct error *error)
{
    const struct info_settings *settings = invocation->settings;
    if (invocation->operand_count)
        return fail_usage(
            error, "info describes this machine; for a capture, use `hetscope report facts FILE`");
    if (settings->lists_counters + settings->benchmarks + settings->is_bug_report > 1)
        return fail_usage(error, "give only one of --counters, --benchmark and --bug-report");
    if (options_host(invocation))
        return run_on_host("info", invocation, (struct remote_run){0}, error);
    if (settings->benchmarks && isatty(STDERR_FILENO))
        fputs("Measuring takes a few seconds for each device, which should be idle.\n", stderr);
    row_source *fill = settings->benchmarks      ? probes_benchmark
                       : settings->is_bug_report ? bug_report_fill
                                                 : probes_run;
    if (!settings->lists_counters && settings->print.format == PRINT_TEXT)
        return print_sections(fill, settings->print.is_wide, error);
    AUTO(printer_free)
    struct printer printer =
        settings->lists_counters
            ? printer_make(stdout, settings->print, counter_list_columns, COUNTER_LIST_COLUMN_COUNT)
            : printer_make(stdout, settings->print, probe_columns, PROBE_COLUMN_COUNT);
    return (settings->lists_counters
                ? cupti_vendor.list(&printer.table, settings->print.is_wide, error)
                : fill(&printer.table, error)) &&
           printer_finish(&printer, error);
}

const struct command info_command = {
    .name = "info",
    .usage = "[OPTION]...",
    .summary = "Describe this machine and its devices, and what can be measured here",
    .groups = {{&info_options},
               {&remote_options},
               {&print_options, offsetof(struct info_settings, print)}},
    .settings_bytes = sizeof(struct info_settings),
    .run = run_info,
};
