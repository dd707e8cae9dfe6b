#include "project/program.h"

#include "base/cleanup.h"

#include <ctype.h>

bool project_command_words(struct project *project, shell_words *words, struct error *error)
{
    const struct project_entry *command = project_find(project, "program", "command");
    const struct project_entry *arguments = project_find(project, "program", "arguments");
    if (!command)
        return fail_with_remedy(error, "add `command = ./program` under [program]",
                                "%s names no program", project->path);
    words_split(command->value, &project->texts, words);
    words_split(arguments ? arguments->value : "", &project->texts, words);
    array_push(words, NULL);
    return true;
}

// $NAME and ${NAME} stand for our own variables, and $$ for a $.
static void append_expanded(struct buffer *text, const char *value)
{
    while (*value) {
        char name[128];
        int length = 0;
        if (*value == '$' && !isdigit((unsigned char)value[1]))
            sscanf(value, value[1] == '{' ? "${%127[A-Za-z0-9_]}%n" : "$%127[A-Za-z0-9_]%n", name,
                   &length);
        if (length)
            buffer_append_text(text, getenv(name) ?: "");
        else
            buffer_append_byte(text, *value);
        value += length ?: 1 + (strncmp(value, "$$", 2) == 0);
    }
}

void project_environment(struct project *project, shell_words *variables)
{
    FOR_EACH (entry, &project->entries) {
        if (entry->key->kind != KEY_VARIABLES)
            continue;
        AUTO(buffer_free) struct buffer text = {0};
        buffer_format(&text, "%s=", entry->name);
        (*entry->written == '\'' ? buffer_append_text : append_expanded)(&text, entry->value);
        array_push(variables, arena_copy_text(&project->texts, text.data));
    }
    array_push(variables, NULL);
}

bool project_check_is_local(const struct project *project, struct error *error)
{
    const struct project_entry *host = project_find(project, "record", "host");
    return !host || fail_with_remedy(error, "log in there, and use a project without `host`",
                                     "%s, line %d: only `record` runs on another machine",
                                     project->path, host->line);
}

bool project_is_on(const struct project *project, const char *section, const char *name)
{
    static const char *const words[] = {"yes", "true", "on", "1"};
    const struct project_entry *entry = project_find(project, section, name);
    for (size_t index = 0; entry && index < LENGTH(words); index++)
        if (strcasecmp(entry->value, words[index]) == 0)
            return true;
    return false;
}
