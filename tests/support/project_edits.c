#include "project_edits.h"

#include "base/cleanup.h"
#include "project/project.h"

static const struct project_key some_keys[] = {
    {"program", "command", KEY_WORDS},
    {"program", "folder", KEY_TEXT},
    {"program", "sources", KEY_LIST},
    {"environment", "variables", KEY_VARIABLES},
};

static void describe_others(const struct project *project, const struct project_key *key,
                            struct buffer *text)
{
    FOR_EACH (entry, &project->entries)
        if (entry->key != key)
            buffer_format(text, "%s=%s\n", entry->name, entry->value);
}

size_t project_edits_check(const char *data, size_t size)
{
    const project_keys keys = {(struct project_key *)some_keys, LENGTH(some_keys)};
    struct error error;
    AUTO(project_free) struct project before = {"before", &keys};
    size_t length = size ? strnlen(data, size) : 0;
    buffer_append(&before.text, data, length);
    AUTO(buffer_free) struct buffer lines = {0};
    if (length < size)
        buffer_append(&lines, data + length + 1, size - length - 1);
    if (!project_parse(&before, &error))
        return 0;
    size_t accepted_count = 0;
    FOR_EACH (key, &keys) {
        AUTO(project_free) struct project after = {"after", &keys};
        if (!project_edit(&before, key, buffer_text(&lines), &after.text, &error))
            continue;
        if (!project_parse(&after, &error))
            abort();
        AUTO(buffer_free) struct buffer old_others = {0};
        AUTO(buffer_free) struct buffer new_others = {0};
        describe_others(&before, key, &old_others);
        describe_others(&after, key, &new_others);
        if (strcmp(buffer_text(&old_others), buffer_text(&new_others)) != 0)
            abort();
        accepted_count++;
    }
    return accepted_count;
}
