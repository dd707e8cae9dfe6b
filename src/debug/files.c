#include "base/file.h"
#include "debug/session.h"
#include "protocol/parcels.h"

#include <libgen.h>

void files_offer(struct debugger *debugger, const char *path, bool is_named)
{
    local_files_offer(&debugger->files.local, debugger->target.folder, path, is_named);
}

void files_offer_folder(struct debugger *debugger, const char *folder)
{
    local_files_offer_folder(&debugger->files.local, folder);
}

void files_offer_surroundings(struct debugger *debugger)
{
    const struct debug_target *target = &debugger->target;
    const char *named = target->command ? *target->command : target->capture_path;
    AUTO_FREE char *process_folder = memory_format("/proc/%lld/cwd", (long long)target->pid);
    AUTO_FREE char *path = memory_copy_text(named ?: ".");
    files_offer_folder(debugger, target->pid ? process_folder : target->folder ?: ".");
    files_offer_folder(debugger, dirname(path));
}

bool files_give(struct debugger *debugger, const char *setting, struct error *error)
{
    struct given_source *given = array_push(&debugger->files.given, (struct given_source){0});
    if (!given_source_parse(setting, given, error))
        return false;
    AUTO_FREE char *path = memory_format("%s/%s", given->folder, given->file.name);
    files_offer(debugger, path, false);
    return true;
}

bool files_supply(struct files *files, struct snapshot *snapshot, struct error *error)
{
    bool has_source = snapshot->units.count;
    FOR_EACH (unit, &snapshot->units)
        has_source &= unit->source.size > 0;
    FOR_EACH (given, &files->given) {
        if (has_source || !given_source_matches(given, snapshot, snapshot->kernel))
            continue;
        struct snapshot_unit whole = {0};
        const char *own_options = snapshot->units.count ? snapshot->units.items->options : "";
        given_source_fill(given, given->options ?: own_options, &whole);
        FOR_EACH (unit, &snapshot->units)
            array_free(&unit->headers);
        snapshot->units.count = 0;
        array_push(&snapshot->units, whole);
        return true;
    }
    AUTO_FREE char *remedy = memory_format(NO_SOURCE_REMEDY, snapshot->kernel);
    return has_source || fail_with_remedy(error, remedy, NO_SOURCE_REASON, snapshot->program);
}

void files_reload(struct debugger *debugger)
{
    for (size_t index = 0; index < debugger->files.local.all.count; index++) {
        const struct local_file *file = &debugger->files.local.all.items[index];
        files_offer(debugger, file->path, file->is_named);
    }
}

kernel_file_list files_of_snapshot(const struct snapshot *snapshot)
{
    kernel_file_list all = {0};
    FOR_EACH (unit, &snapshot->units) {
        array_push(&all, unit->source);
        FOR_EACH (header, &unit->headers)
            array_push(&all, *header);
    }
    return all;
}

static int64_t count_newlines(const char *text, const char *end)
{
    int64_t count = 0;
    for (; text < end; text++)
        count += *text == '\n';
    return count;
}

struct file_alias files_alias(const struct files *files, const struct snapshot_file *source)
{
    AUTO_FREE char *text = local_files_normalize(source->text);
    struct file_alias alias = {0};
    FOR_EACH (file, &files->local.all) {
        const char *start = !*file->text               ? NULL
                            : file->is_named           ? strstr(text, file->text)
                            : strcmp(text, file->text) ? NULL
                                                       : text;
        if (start && (!alias.path || file->is_named))
            alias = (struct file_alias){file->path, count_newlines(text, start) + 1,
                                        count_newlines(start, start + strlen(file->text)) + 1,
                                        !strcmp(text, file->text)};
    }
    return alias;
}

// One source may be several files that the program joined.
static struct file_alias alias_in(const struct local_file *file, const struct snapshot_file *source)
{
    return files_alias(&(struct files){{{(struct local_file *)file, 1}}}, source);
}

struct replay_place files_shown(const struct files *files, const struct snapshot *snapshot,
                                struct replay_place place)
{
    AUTO(array_free) kernel_file_list sources = files_of_snapshot(snapshot);
    struct replay_place shown = place;
    FOR_EACH (source, &sources) {
        if (!place.file || strcmp(source->name, place.file) != 0)
            continue;
        FOR_EACH (file, &files->local.all) {
            if (shown.file != place.file && !file->is_named)
                continue;
            struct file_alias alias = alias_in(file, source);
            int64_t line = place.line - alias.first_line + 1;
            if (alias.path && line >= 1 && line <= alias.line_count)
                shown = (struct replay_place){alias.path, line};
        }
    }
    return shown;
}

bool files_is_named(const char *path, const char *name)
{
    AUTO_FREE char *plain_path = file_plain_path(path);
    AUTO_FREE char *plain_name = file_plain_path(name);
    path = plain_path;
    name = plain_name;
    size_t path_length = strlen(path);
    size_t length = strlen(name);
    return length <= path_length && !strcmp(path + path_length - length, name) &&
           (length == path_length || *name == '/' || path[path_length - length - 1] == '/');
}

bool files_replayed(const struct files *files, const struct snapshot *snapshot,
                    struct replay_place *place)
{
    AUTO(array_free) kernel_file_list sources = files_of_snapshot(snapshot);
    AUTO_FREE char *real = realpath(place->file, NULL);
    FOR_EACH (file, &files->local.all) {
        if (!files_is_named(file->path, place->file) && !(real && !strcmp(file->path, real)))
            continue;
        FOR_EACH (source, &sources) {
            struct file_alias alias = alias_in(file, source);
            if (alias.path) {
                *place = (struct replay_place){source->name, place->line + alias.first_line - 1};
                return true;
            }
        }
    }
    FOR_EACH (source, &sources) {
        if (files_is_named(source->name, place->file) ||
            files_is_named(place->file, source->name)) {
            place->file = source->name;
            return true;
        }
    }
    return false;
}

void files_free(struct files *files)
{
    local_files_free(&files->local);
    FOR_EACH (given, &files->given)
        given_source_free(given);
    array_free(&files->given);
}
