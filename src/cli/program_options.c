#include "cli/program_options.h"

#include "base/cleanup.h"
#include "cli/options.h"
#include "cli/remote_options.h"

#include <fnmatch.h>
#include <string.h>

// clang-format off
DEFINE_OPTION_GROUP(program_options, "The program",
    {"folder", 0, OPTION_TEXT, OPTION_NOT_STORED, "FOLDER", "Run it there"},
    {"env", 0, OPTION_TEXTS, OPTION_NOT_STORED, "NAME=VALUE", "Add to its environment"});
// clang-format on

bool option_stays_here(const char *name)
{
    static const char *const names[] = {"output", "captures", "force", "quiet",
                                        "view",   "host",     "ssh",   "project"};
    for (size_t index = 0; index < LENGTH(names); index++)
        if (strcmp(name, names[index]) == 0)
            return true;
    return false;
}

static char *as_from(struct invocation *invocation, const char *folder, const char *path)
{
    AUTO_FREE char *joined = memory_format("%s/%s", folder, path);
    return arena_copy_text(&invocation->texts, !*path || *path == '/'   ? path
                                               : strcmp(path, ".") == 0 ? folder
                                                                        : joined);
}

static bool enter_folder(const struct command *command, struct invocation *invocation,
                         const char *folder, struct error *error)
{
    AUTO_FREE char *old = getcwd(NULL, 0);
    if (chdir(folder) != 0)
        return fail_with_remedy(error, "check the folder's name", "cannot run in %s: %m", folder);
    AUTO_FREE char *new = getcwd(NULL, 0);
    if (!old || !new)
        return fail(error, "cannot tell the current folder: %m");
    if (strcmp(old, new) == 0)
        return true;
    setenv("PWD", new, true);
    struct placed_option captures = options_find(command, "captures");
    if (captures.option && !options_given(invocation, "captures"))
        array_push(&invocation->given,
                   (struct given_option){captures.option, captures.offset, "."});
    FOR_EACH (given, &invocation->given)
        if (option_is_path(given->option))
            given->text = as_from(invocation, old, given->text);
    if (invocation->operand_count == 1 && fnmatch("*.hets", *invocation->operands, 0) == 0)
        *invocation->operands = as_from(invocation, old, *invocation->operands);
    return true;
}

bool program_enter(const struct command *command, struct invocation *invocation,
                   struct error *error)
{
    if (options_host(invocation))
        return true;
    const char *folder = options_given(invocation, "folder");
    if (folder && !enter_folder(command, invocation, folder, error))
        return false;
    FOR_EACH (given, &invocation->given) {
        if (strcmp(given->option->name, "env") != 0)
            continue;
        AUTO_FREE char *name = memory_copy_text(given->text);
        char *value = name;
        strsep(&value, "=");
        if (!value || setenv(name, value, true) != 0)
            return fail_usage(error, "--env takes NAME=VALUE, not '%s'", given->text);
    }
    return true;
}
