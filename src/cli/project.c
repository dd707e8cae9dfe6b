#include "cli/commands.h"

#include "base/cleanup.h"
#include "cli/print_options.h"
#include "cli/project_options.h"

struct listing_settings {
    bool lists_all;
    struct print_settings print;
};

DEFINE_OPTION_GROUP(project_listing_options, "What to list",
                    {"all", 0, OPTION_FLAG, offsetof(struct listing_settings, lists_all), NULL,
                     "The keys that are not set too"});

static const struct column setting_columns[] = {
    {"section", COLUMN_TEXT, "Of the file"},
    {"key", COLUMN_TEXT, "In [environment], a variable"},
    {"value", COLUMN_TEXT, "As hetscope reads it"},
    {"meaning", COLUMN_TEXT, "What the key does"},
};

static bool run_project(struct invocation *invocation, struct error *error)
{
    const struct listing_settings *settings = invocation->settings;
    if (invocation->operand_count > 1)
        return fail_usage(error, "name one project file");
    AUTO(project_free)
    struct project project = {*invocation->operands ?: PROJECT_FILE_NAME, project_all_keys()};
    if (!project_read(&project, settings->lists_all && !invocation->operand_count, error))
        return false;
    AUTO(printer_free)
    struct printer printer =
        printer_make(stdout, settings->print, setting_columns, LENGTH(setting_columns));
    FOR_EACH (key, project.keys) {
        bool is_set = false;
        FOR_EACH (entry, &project.entries) {
            if (entry->key != key)
                continue;
            is_set = true;
            TABLE_ADD(&printer.table, cell_text(key->section),
                      cell_text(key->kind == KEY_VARIABLES ? entry->name : key->name),
                      cell_text(entry->value), cell_text(key->help));
        }
        if (!is_set && settings->lists_all)
            TABLE_ADD(&printer.table, cell_text(key->section),
                      cell_text(key->kind == KEY_VARIABLES ? "NAME" : key->name), cell_null(),
                      cell_text(key->help));
    }
    return printer_finish(&printer, error);
}

const struct command project_command = {
    .name = "project",
    .usage = "[OPTION]... [FILE]",
    .summary = "Check a project file, and list its settings; it runs nothing",
    .groups = {{&project_listing_options},
               {&print_options, offsetof(struct listing_settings, print)}},
    .settings_bytes = sizeof(struct listing_settings),
    .run = run_project,
};
