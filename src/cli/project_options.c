#include "cli/project_options.h"

#include "base/cleanup.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/program_options.h"
#include "cli/remote_options.h"
#include "project/program.h"

#include <fnmatch.h>

// clang-format off
DEFINE_OPTION_GROUP(project_options, "Project",
    {"project", 0, OPTION_TEXT, OPTION_NOT_STORED, "FILE",
     "Take the rest from a project (default: " PROJECT_FILE_NAME ")", PROJECT_FILE_NAME});

static const struct project_key own_keys[] = {
    {"program", "command", KEY_WORDS, "PROGRAM", "What to run, as from its folder"},
    {"program", "arguments", KEY_WORDS, "WORDS", "Its arguments, quoted as in a shell"},
    {"program", "folder", KEY_TEXT, "FOLDER", "Where it runs (default: the project's folder)"},
    {"program", "sources", KEY_LIST, "FOLDER", "Where its source files and kernels' headers are"},
    {"program", "build-options", KEY_TEXT, "TEXT", "For analyzing its kernels, as in -D TILE=16"},
    {"environment", "variables", KEY_VARIABLES, "NAME=VALUE", "Added to its environment"},
};

// The options that a key of [program] stands for, in the commands that have them.
static const struct {
    const char *key;
    const char *option;
} meanings[] = {{"sources", "include"}, {"sources", "sources"}, {"build-options", "options"}};
// clang-format on

static bool check_value(const void *option, const char *value, struct error *error)
{
    return options_check(option, value, "", error);
}

static bool is_for_projects(const struct command_option *option)
{
    return strcmp(option->name, "env") != 0 && strcmp(option->name, "project") != 0 &&
           strcmp(option->name, "debugger") != 0;
}

const project_keys *project_all_keys(void)
{
    static const enum project_key_kind kinds[] = {
        [OPTION_FLAG] = KEY_FLAG, [OPTION_TEXTS] = KEY_LIST, [OPTION_CHOICE] = KEY_CHOICE};
    static project_keys keys;
    if (keys.count)
        return &keys;
    for (size_t index = 0; index < LENGTH(own_keys); index++)
        array_push(&keys, own_keys[index]);
    AUTO(array_free) placed_options all = options_list(&record_command);
    FOR_EACH (placed, &all) {
        const struct command_option *option = placed->option;
        if (!project_find_key(&keys, "program", option->name) && is_for_projects(option))
            array_push(&keys,
                       (struct project_key){"record", option->name, kinds[option->type],
                                            option->value_name, option->help, check_value, option});
    }
    return &keys;
}

struct applier {
    const struct command *command;
    struct invocation *invocation;
    struct project project;
    given_options added;
    bool is_remote;
};

static const char *keep(struct applier *applier, const char *text)
{
    return arena_copy_text(&applier->invocation->texts, text);
}

// Unless the command line has that option. It adds to the environment, and replaces all else.
static void add_option(struct applier *applier, const char *name, const char *text)
{
    struct placed_option placed = options_find(applier->command, name);
    if (!placed.option || (options_given(applier->invocation, name) && strcmp(name, "env") != 0))
        return;
    if (option_is_path(placed.option) && (!applier->is_remote || option_stays_here(name)))
        text = project_resolve(&applier->project, text);
    array_push(&applier->added,
               (struct given_option){placed.option, placed.offset, keep(applier, text)});
}

static void add_options(struct applier *applier)
{
    struct project *project = &applier->project;
    bool records = applier->command == &record_command;
    FOR_EACH (entry, &project->entries) {
        const struct project_key *key = entry->key;
        if (*entry->value && records && strcmp(key->section, "record") == 0)
            add_option(applier, key->name, entry->value);
        for (size_t index = 0; *entry->value && index < LENGTH(meanings); index++)
            if (strcmp(key->name, meanings[index].key) == 0)
                add_option(applier, meanings[index].option, entry->value);
    }
    AUTO(array_free) shell_words variables = {0};
    project_environment(project, &variables);
    for (char **variable = variables.items; *variable; variable++)
        add_option(applier, "env", *variable);
    const struct project_entry *folder = project_find(project, "program", "folder");
    if (folder || !applier->is_remote)
        add_option(applier, "folder", folder ? folder->value : "");
    if (records && !project_find(project, "record", "captures"))
        add_option(applier, "captures", "");
    FOR_EACH (given, &applier->invocation->given)
        array_push(&applier->added, *given);
    array_free(&applier->invocation->given);
    applier->invocation->given = applier->added;
}

static bool takes_program(const struct command *command)
{
    return options_find(command, "folder").option;
}

static bool add_operands(struct applier *applier, struct error *error)
{
    struct invocation *invocation = applier->invocation;
    if (!takes_program(applier->command) || invocation->operand_count ||
        options_given(invocation, "pid"))
        return true;
    AUTO(array_free) shell_words words = {0};
    if (!project_command_words(&applier->project, &words, error))
        return options_given(invocation, "system") || options_given(invocation, "cgroup");
    invocation->operand_count = words.count - 1;
    invocation->operands = arena_allocate(&invocation->texts, words.count * sizeof(char *));
    for (size_t index = 0; index < invocation->operand_count; index++)
        invocation->operands[index] = (char *)keep(applier, words.items[index]);
    return true;
}

static bool apply(struct applier *applier, struct error *error)
{
    const struct command *command = applier->command;
    if (!project_read(&applier->project, command->edits_project, error))
        return false;
    if (command->edits_project)
        return true;
    if (options_find(command, "host").option)
        applier->is_remote = options_given(applier->invocation, "host")
                                 ? options_host(applier->invocation) != NULL
                                 : project_find(&applier->project, "record", "host") != NULL;
    else if (takes_program(command) && !project_check_is_local(&applier->project, error))
        return false;
    add_options(applier);
    return add_operands(applier, error);
}

bool project_apply(const struct command *command, struct invocation *invocation,
                   struct error *error)
{
    const char *path = options_given(invocation, "project");
    if (!path)
        return true;
    if (invocation->operand_count && fnmatch("*.ini", *invocation->operands, FNM_CASEFOLD) == 0)
        return fail_usage(error, "join the file to the option, as in --project=%s",
                          *invocation->operands);
    struct applier applier = {command, invocation, {path, project_all_keys()}};
    bool succeeded = apply(&applier, error);
    project_free(&applier.project);
    return succeeded;
}
